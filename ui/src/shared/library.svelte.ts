import { SvelteMap } from "svelte/reactivity";
import type { Bundle, Inventory, LibraryEvent, Overview, ViewUpdate, Skill, UpdateCheck, View } from "../api";
import { type Index, indexOf } from "./library-index";

const EMPTY_INVENTORY: Inventory = { bundles: [], skills: [], problems: [] };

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

  accept({ view, unchanged_skills: [before, after] }: ViewUpdate): void {
    if (view.revision === this.view?.revision) return;
    const [earlier, inventory] = [this.inventory.skills, view.overview?.inventory];
    if (inventory)
      inventory.skills = earlier
        .slice(0, before)
        .concat(inventory.skills, earlier.slice(earlier.length - after));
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
    return this.index.skills.has(id) || this.index.bundles.has(id);
  }

  /** The position of a skill's or bundle's own switch. */
  isOn(id: string): boolean {
    return this.pendingFlips.get(id)?.on ?? this.isOnOnDisk(id);
  }

  isEnabled(item: Skill | Bundle): boolean {
    return this.isOn(item.id) && (!("bundle" in item) || this.isOn(item.bundle));
  }

  /** Text with the home folder as `~`. */
  withTilde(text: string): string {
    const home = this.view?.home;
    return home && home.length > 1 ? text.replaceAll(`${home}/`, "~/") : text;
  }

  private isOnOnDisk(id: string): boolean {
    return this.index.bundles.get(id)?.enabled ?? !this.index.skills.get(id)?.switched_off;
  }
}

export const library = new Library();
