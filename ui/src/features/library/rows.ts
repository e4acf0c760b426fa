import type { Bundle } from "../../api";
import { type Item, type Kind, kindOf } from "../../shared/kinds";
import { type Index, type ItemRow, sizeOf } from "../../shared/library-index";
import { ranked, type Searched, searchedOf, wordsOf } from "../../shared/search";
import type { Tally } from "../usage/tallies";

/** Every row is this high, so that the list knows any position without measuring. */
export const ROW_HEIGHT = 46;

export type Filter = "all" | "on" | "off" | "attention" | "unused";

export type Order = "name" | "most_used" | "least_used";

export type Row =
  { kind: "bundle"; id: string; item: Bundle; count: number; hasRows: boolean; isOpen: boolean } | ItemRow;

export interface ListOptions {
  bundle: string | null;
  query: string;
  filter: Filter;
  kind: Kind | null;
  tag: string | null;
  order: Order;
  collapsed: ReadonlySet<string>;
  /** By id. It is empty while counting is off. */
  tallies: ReadonlyMap<string, Tally>;
}

const PASSES: Record<Filter, (item: Item, index: Index, options: ListOptions) => boolean> = {
  all: () => true,
  on: (item) => item.enabled,
  off: (item) => !item.enabled,
  attention: (item, index) => index.attention.has(item.id),
  unused: (item, _, { tallies }) => item.enabled && tallies.get(item.id)?.uses === 0,
};

/** Whether the rows stand on their own, and not below their bundles. */
export function isFlat({ query, order }: Pick<ListOptions, "query" | "order">): boolean {
  return query.trim() !== "" || order !== "name";
}

/**
 * The list: each bundle that fits or has a skill or part that does, and those below it.
 * A search gives only what it found, the best first, and an order by use only what has a count.
 */
export function rowsOf(index: Index, options: ListOptions): Row[] {
  const { bundle: only, query, filter, kind, tag, order, collapsed, tallies } = options;
  const [words, flat] = [wordsOf(query), isFlat(options)];
  const tagged = tag === null ? null : new Set(index.tagged.get(tag));
  const hasTag = (item: Item): boolean =>
    tagged === null || tagged.has(item.id) || ("bundle" in item && tagged.has(item.bundle));
  const passes = (item: Item): boolean => PASSES[filter](item, index, options) && hasTag(item);
  const fits = (row: ItemRow): boolean => passes(row.item) && (kind === null || kindOf(row.item) === kind);
  const rows: Row[] = [];
  for (const bundle of index.bundles.values()) {
    const { id } = bundle;
    if (only !== null && id !== only) continue;
    const all = index.rowsBelow.get(id) ?? [];
    const found = all.filter(fits);
    const standsAlone =
      kind === null && passes(bundle) && (!["on", "unused"].includes(filter) || all.length === 0);
    if (found.length === 0 && !standsAlone) continue;
    // A bundle that is one skill has that skill's row, which also heads its parts.
    const ownSkill = index.skills.has(id) ? all[0] : undefined;
    const isOpen = ownSkill !== undefined || flat || !collapsed.has(id);
    const hasRows = all.length > 0 && !flat;
    if (!flat || (ownSkill ? fits(ownSkill) : standsAlone))
      rows.push(ownSkill ?? { kind: "bundle", id, item: bundle, count: sizeOf(index, id), hasRows, isOpen });
    if (isOpen) for (const row of found) if (row !== ownSkill) rows.push(row);
  }
  const searched = (row: Row): Searched =>
    row.kind === "bundle" ? searchedOf(row.item) : (row.searched ??= searchedOf(row.item));
  const found = words.length > 0 ? ranked(rows, words, searched) : rows;
  return order === "name" ? found : byUse(found, tallies, order === "most_used" ? -1 : 1);
}

/** What is not known comes last either way, since it is neither much nor little used. */
function byUse(rows: Row[], tallies: ListOptions["tallies"], direction: number): Row[] {
  const place = (row: Row): number => {
    const uses = tallies.get(row.id)?.uses ?? null;
    return uses === null ? Number.MAX_SAFE_INTEGER : direction * uses;
  };
  const counted = rows.filter((row) => row.kind !== "bundle" && tallies.has(row.id));
  return counted.sort((one, other) => place(one) - place(other));
}

/** The ids from one row to another, in either direction. */
export function idsBetween(rows: Row[], from: string | undefined, to: string): string[] {
  const end = rows.findIndex((row) => row.id === to);
  const found = rows.findIndex((row) => row.id === from);
  const start = found < 0 ? end : found;
  const within = rows.slice(Math.min(start, end), Math.max(start, end) + 1);
  // Sweeping over skills and parts must not pick up the bundles that stand between them.
  const takesBundles = rows[start]?.kind === "bundle";
  const ids = within.filter((row) => takesBundles || row.kind !== "bundle").map((row) => row.id);
  return start <= end ? ids : ids.reverse();
}
