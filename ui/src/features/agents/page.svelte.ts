import { navigation } from "../../shared/navigation.svelte";

/** Which tab of the Agents screen is open. */
class AgentsPage {
  tab: string = $state("connections");

  show(tab: string): void {
    navigation.screen = "agents";
    this.tab = tab;
  }
}

export const agentsPage = new AgentsPage();
