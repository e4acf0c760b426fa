import { SvelteMap } from "svelte/reactivity";
import type { Inventory, LibraryEvent, Overview, Part, ViewUpdate, UpdateCheck, View } from "../api";
import { type Item, runsByItself } from "./kinds";
import { type Index, indexOf } from "./library-index";

const EMPTY_INVENTORY: Inventory = { bundles: [], skills: [], parts: [], problems: [] };

/** Puts what has changed between the start and the end of the earlier list, which have not. */
function spliced<T>(earlier: T[], changed: T[], [before, after]: [number, number]): T[] {
  return earlier.slice(0, before).concat(changed, earlier.slice(earlier.length - after));
}

/** The backend's view, and the switches that are on their way to the disk. */
class Library {
  view: View | null = $state.raw(null);
  /** Counts every change on disk, also those that leave the view as it is. */
  changeCount: number = $state(0);
  readonly pendingFlips = new SvelteMap<string, { on: boolean; isWritten: boolean }>();

  readonly overview: Overview | null = $derived(this.view?.overview ?? null);
  readonly inventory: Inventory = $derived(this.overview?.inventory ?? EMPTY_INVENTORY);
  readonly index: Index = $derived(
    indexOf(this.inventory, this.overview?.agents ?? [], this.overview?.unapproved),
  );
  readonly pendingEvents: LibraryEvent[] = $derived(
    this.overview?.events.filter((event) => !event.acknowledged) ?? [],
  );
  readonly connectedAgents = $derived(this.overview?.agents.filter((agent) => agent.connected) ?? []);

  /** The last answers about updates, by id. */
  readonly updateChecks: ReadonlyMap<string, UpdateCheck> = $derived(
    new SvelteMap(this.overview?.updates.map((check) => [check.id, check])),
  );
  readonly updatable: string[] = $derived(
    [...this.updateChecks.values()]
      .filter((check) => check.status === "update_available")
      .map((check) => check.id),
  );

  accept({ view, unchanged_skills, unchanged_parts }: ViewUpdate): void {
    if (view.revision === this.view?.revision) return;
    const [earlier, inventory] = [this.inventory, view.overview?.inventory];
    if (inventory) {
      inventory.skills = spliced(earlier.skills, inventory.skills, unchanged_skills);
      inventory.parts = spliced(earlier.parts, inventory.parts, unchanged_parts);
    }
    this.view = view;
    this.markChanged();
  }

  /** Makes every `load` fetch again. */
  markChanged(): void {
    this.changeCount += 1;
    for (const [id, flip] of this.pendingFlips) {
      if (flip.isWritten && flip.on === this.isOnOnDisk(id)) this.pendingFlips.delete(id);
    }
  }

  has(id: string): boolean {
    return this.item(id) !== undefined;
  }

  /** A bundle that is one skill gives the skill. */
  item(id: string): Item | undefined {
    const { skills, parts, bundles } = this.index;
    return skills.get(id) ?? parts.get(id) ?? bundles.get(id);
  }

  awaitsApproval(part: Part): boolean {
    return runsByItself(part) && (this.overview?.unapproved.includes(part.bundle) ?? false);
  }

  /** The position of a skill's, part's or bundle's own switch. */
  isOn(id: string): boolean {
    return this.pendingFlips.get(id)?.on ?? this.isOnOnDisk(id);
  }

  isEnabled(item: Item): boolean {
    return this.isOn(item.id) && (!("bundle" in item) || this.isOn(item.bundle));
  }

  /** What the window calls the agent with this id. */
  agentName = (id: string): string => this.overview?.agents.find((agent) => agent.id === id)?.name ?? id;

  /** Text with the home folder as `~`. */
  withTilde(text: string): string {
    const home = this.view?.home;
    return home && home.length > 1 ? text.replaceAll(`${home}/`, "~/") : text;
  }

  private isOnOnDisk(id: string): boolean {
    const { skills, parts, bundles } = this.index;
    return bundles.get(id)?.enabled ?? !(skills.get(id) ?? parts.get(id))?.switched_off;
  }
}

export const library = new Library();
