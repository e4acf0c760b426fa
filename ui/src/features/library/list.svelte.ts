import { SvelteSet } from "svelte/reactivity";
import type { Kind } from "../../shared/kinds";
import { navigation } from "../../shared/navigation.svelte";
import { counts } from "../usage/counts.svelte";
import type { Filter, Order } from "./rows";

/** What the library's list shows and has selected. It holds ids only, so it survives any change on disk. */
class SkillListState {
  /** The bundle that the list is narrowed to. */
  bundle: string | null = $state(null);
  query: string = $state("");
  filter: Filter = $state("all");
  kind: Kind | null = $state(null);
  tag: string | null = $state(null);
  chosenOrder: Order = $state("name");
  readonly order: Order = $derived(counts.isOn ? this.chosenOrder : "name");
  readonly collapsed = new SvelteSet<string>();
  selection: string[] = $state.raw([]);
  /** A row that the list should scroll to as soon as it has it. */
  scrollTarget: string | null = $state(null);

  /** Goes to the library, narrowed to one bundle or with all of them. */
  show(bundle: string | null): void {
    navigation.screen = "library";
    this.bundle = bundle;
    if (bundle === null) return;
    this.collapsed.delete(bundle);
    this.selection = [bundle];
  }

  /** Goes to the library, with only one kind or with every kind. */
  showKind(kind: Kind | null): void {
    navigation.screen = "library";
    this.kind = kind;
  }

  /** Goes to the library, with only what has this tag. */
  showTag(tag: string): void {
    this.clearFilters();
    this.show(null);
    this.tag = tag;
  }

  clearFilters(): void {
    this.query = "";
    this.filter = "all";
    this.kind = null;
    this.tag = null;
    this.chosenOrder = "name";
  }

  /** Selects a skill, part or bundle, and clears whatever would hide it. */
  reveal(id: string): void {
    const bundle = id.split("/")[0] ?? id;
    navigation.screen = "library";
    if (this.bundle !== bundle) this.bundle = null;
    this.clearFilters();
    this.collapsed.delete(bundle);
    this.selection = [id];
    this.scrollTarget = id;
  }
}

export const skillList = new SkillListState();
