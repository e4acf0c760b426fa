import type { ItemUsage } from "../../api";
import { counted } from "../../shared/words";

/** How often something was used. Null means "not known", and only 0 means "unused". */
export interface Tally {
  uses: number | null;
  lastUsed: string | null;
}

/** By id. A bundle has the sum of what is in it, and is unused only if all of that is. */
export function talliesOf(items: ItemUsage[]): Map<string, Tally> {
  const tallies = new Map<string, Tally>();
  for (const { id, uses, last_used: lastUsed } of items) {
    const bundle = id.split("/")[0] ?? id;
    for (const key of new Set([id, bundle])) tallies.set(key, added(tallies.get(key), { uses, lastUsed }));
  }
  return tallies;
}

function added(one: Tally | undefined, other: Tally): Tally {
  if (!one) return other;
  const sum = (one.uses ?? 0) + (other.uses ?? 0);
  return {
    uses: sum === 0 && (one.uses === null || other.uses === null) ? null : sum,
    lastUsed: (one.lastUsed ?? "") > (other.lastUsed ?? "") ? one.lastUsed : other.lastUsed,
  };
}

export function usesInWords({ uses }: Pick<Tally, "uses">): string {
  return uses === null ? "not known" : uses === 0 ? "unused" : counted(uses, "use");
}
