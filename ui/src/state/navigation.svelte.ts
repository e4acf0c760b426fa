import { SvelteSet } from "svelte/reactivity";
import type {
  Agent,
  ArchiveEntry,
  CheckRequest,
  Fix,
  Impact,
  LibraryEvent,
  Offer,
  Request,
  StageRequest,
} from "../api";
import type { Filter } from "../library/rows";

export type Screen =
  "library" | "discover" | "review" | "agents" | "projects" | "health" | "activity" | "archive" | "settings";

/** The changes that can leave another skill without what it requires. */
export type Breaking = Request & { kind: "disable" | "disable_for" | "uninstall" | "rollback" };

export type Dialog =
  | { kind: "palette" }
  | { kind: "impact"; request: Breaking; impact: Impact }
  | { kind: "new_skill" }
  | { kind: "new_bundle" }
  | { kind: "skill_wizard"; id: string }
  | { kind: "bundle_wizard"; event: LibraryEvent }
  | { kind: "removal_wizard"; event: LibraryEvent }
  | { kind: "move"; ids: string[] }
  | { kind: "rename"; id: string }
  | { kind: "migrate" }
  | { kind: "install" }
  | { kind: "select"; request: StageRequest & { source: string }; offers: Offer[] }
  | { kind: "adopt"; id: string }
  | { kind: "import" }
  | { kind: "fix"; check: CheckRequest; fixes: Fix[] }
  | { kind: "profiles" }
  | { kind: "profile"; name: string }
  | { kind: "add_project" }
  | { kind: "sync"; folder: string; sources: string[] }
  | { kind: "leftovers"; folder: string }
  | { kind: "new_adept"; folder: string }
  | { kind: "approve"; id: string }
  | { kind: "edit"; id: string }
  | { kind: "disconnect"; agent: Agent }
  | { kind: "agent"; agent: Agent | null }
  | { kind: "delete"; entries: ArchiveEntry[] };

/** Where the user is. It holds ids only, so it survives any change on disk. */
class Navigation {
  screen: Screen = $state("library");
  /** The bundle that the list is narrowed to. */
  bundle: string | null = $state(null);
  query: string = $state("");
  filter: Filter = $state("all");
  readonly collapsed = new SvelteSet<string>();
  selection: string[] = $state.raw([]);
  /** A row that the list should scroll to as soon as it has it. */
  wanted: string | null = $state(null);
  dialog: Dialog | null = $state.raw(null);

  /** The folder of the project whose page is open. */
  project: string | null = $state(null);

  /** The stage that the review screen shows. */
  stage: string = $state("");
  isDragging: boolean = $state(false);
  private beforeReview: Screen = "library";

  review(stage: string): void {
    if (this.screen !== "review") this.beforeReview = this.screen;
    this.stage = stage;
    this.screen = "review";
  }

  leaveReview(): void {
    this.screen = this.beforeReview;
  }

  showProject(folder: string | null): void {
    this.screen = "projects";
    this.project = folder;
  }

  showLibrary(bundle: string | null): void {
    this.screen = "library";
    this.bundle = bundle;
    if (bundle === null) return;
    this.collapsed.delete(bundle);
    this.selection = [bundle];
  }

  /** Selects a skill or bundle, and clears whatever would hide it. */
  reveal(id: string): void {
    const bundle = id.split("/")[0] ?? id;
    this.screen = "library";
    if (this.bundle !== bundle) this.bundle = null;
    this.query = "";
    this.filter = "all";
    this.collapsed.delete(bundle);
    this.selection = [id];
    this.wanted = id;
  }

  close(): void {
    this.dialog = null;
  }
}

export const navigation = new Navigation();
