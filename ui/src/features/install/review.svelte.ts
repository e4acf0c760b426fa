import { SvelteSet } from "svelte/reactivity";
import { library } from "../../shared/library.svelte";
import { navigation } from "../../shared/navigation.svelte";
import type { ScreenId } from "../../shell/registry";
import type { Ticks } from "./members";

/** What the user has ticked and typed in one review so far. */
class Draft {
  /** The plugin whose details are open. */
  opened: string | null = $state(null);
  names: Record<string, string> = $state({});
  ticks: Ticks = $state({});
  bundle: string = $state("personal");
  acceptMismatch: boolean = $state(false);
  acceptRisk: boolean = $state(false);
  replaceEdits: boolean = $state(false);
  readonly skipped = new SvelteSet<string>();
}

/** Which stage the review screen shows, and where it leads back to. */
class Review {
  stage: string = $state("");
  /** By stage, so that they outlive a visit to another screen or another review. */
  drafts: Record<string, Draft> = {};
  private previousScreen: ScreenId = "library";

  show(stage: string): void {
    if (navigation.screen !== "review") this.previousScreen = navigation.screen;
    this.stage = stage;
    navigation.screen = "review";
  }

  draftOf(stage: string): Draft {
    return (this.drafts[stage] ??= new Draft());
  }

  /** Returns to the stage that was last shown, or goes on to the next if that one is on screen or gone. */
  showNext(): void {
    const stages = library.overview?.stages ?? [];
    const last = stages.indexOf(this.stage);
    const next = navigation.screen === "review" || last < 0 ? last + 1 : last;
    this.show(stages[next % stages.length] ?? "");
  }

  /** A discard or install takes a moment, and the user may have gone to another screen by then. */
  leave(): void {
    if (navigation.screen === "review") navigation.screen = this.previousScreen;
  }
}

export const review = new Review();
