import { navigation } from "../../shared/navigation.svelte";

class ProjectsPage {
  /** The folder of the project that is open, or null for the list of all projects. */
  folder: string | null = $state(null);

  show(folder: string | null): void {
    navigation.screen = "projects";
    this.folder = folder;
  }
}

export const projectsPage = new ProjectsPage();
