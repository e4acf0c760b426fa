import { library } from "../../shared/library.svelte";
import { navigation } from "../../shared/navigation.svelte";
import type { ScreenId } from "../../shell/registry";

/** Which stage the review screen shows, and where it leads back to. */
class Review {
  stage: string = $state("");
  private previousScreen: ScreenId = "library";

  show(stage: string): void {
    if (navigation.screen !== "review") this.previousScreen = navigation.screen;
    this.stage = stage;
    navigation.screen = "review";
  }

  /** Shows the first stage that is waiting, or the one after the stage on screen. */
  showNext(): void {
    const stages = library.overview?.stages ?? [];
    const shown = navigation.screen === "review" ? stages.indexOf(this.stage) : -1;
    this.show(stages[(shown + 1) % stages.length] ?? "");
  }

  /** A discard or install takes a moment, and the user may have gone to another screen by then. */
  leave(): void {
    if (navigation.screen === "review") navigation.screen = this.previousScreen;
  }
}

export const review = new Review();
