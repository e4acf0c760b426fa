import { navigation } from "../../shared/navigation.svelte";

/** Which tab the Health screen shows. */
class HealthPage {
  tab: string = $state("overview");

  show(tab: string): void {
    navigation.screen = "health";
    this.tab = tab;
  }
}

export const healthPage = new HealthPage();
