import { commands } from "../../api";
import type { Action } from "../../shared/action";
import { applyChange } from "../../shared/changes";
import { library } from "../../shared/library.svelte";
import { toasts } from "../../shared/toasts.svelte";
import { sentence } from "../../shared/words";
import { fetching } from "../install/fetching.svelte";
import { review } from "../install/review.svelte";
import { addProjectDialog, confirmSourcesDialog } from "./dialogs";
import { projectsPage } from "./page.svelte";

export function projectActions(): Action[] {
  return [
    { label: "Add a project", run: () => addProjectDialog.open() },
    ...(library.overview?.projects ?? []).map(({ name, path }) => ({
      label: `Go to ${name}`,
      hint: "project",
      run: () => projectsPage.show(path),
    })),
  ];
}

export async function addProject(folder: string): Promise<void> {
  await applyChange({ kind: "add_project", folder });
  const { path } = await commands.project(folder);
  projectsPage.show(path);
}

/** Asks about new sources first, and ends on the review if anything was fetched. */
export async function sync(folder: string, consent: boolean): Promise<void> {
  const result = await fetching.track(() => commands.stageSync(folder, consent));
  if (result === null) return;
  if ("decision" in result) {
    if (result.decision === "sources") confirmSourcesDialog.open({ folder, sources: result.sources });
    return;
  }
  const details = result.failures.map(({ name, error }) => `${name}: ${library.withTilde(error.message)}.`);
  if (details.length > 0) toasts.show({ text: "Not everything could be fetched", details, tone: "error" });
  for (const note of result.notes) toasts.show({ text: library.withTilde(sentence(note)) });
  if (result.stage) review.show(result.stage.stage);
}
