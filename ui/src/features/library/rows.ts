import type { Bundle } from "../../api";
import { type Item, type Kind, kindOf } from "../../shared/kinds";
import { type Index, type ItemRow, sizeOf } from "../../shared/library-index";
import { ranked, searchedOf, wordsOf } from "../../shared/search";

/** Every row is this high, so that the list knows any position without measuring. */
export const ROW_HEIGHT = 46;

export type Filter = "all" | "on" | "off" | "attention";

export type Row =
  { kind: "bundle"; id: string; item: Bundle; count: number; hasRows: boolean; isOpen: boolean } | ItemRow;

export interface ListOptions {
  bundle: string | null;
  query: string;
  filter: Filter;
  kind: Kind | null;
  collapsed: ReadonlySet<string>;
}

const PASSES: Record<Filter, (item: Item, index: Index) => boolean> = {
  all: () => true,
  on: (item) => item.enabled,
  off: (item) => !item.enabled,
  attention: (item, index) => index.attention.has(item.id),
};

/**
 * The list: each bundle that fits or has a skill or part that does, and those below it.
 * A search gives only what it found, the best first, whatever bundle it is in.
 */
export function rowsOf(index: Index, { bundle: only, query, filter, kind, collapsed }: ListOptions): Row[] {
  const [words, passes] = [wordsOf(query), PASSES[filter]];
  const isSearch = words.length > 0;
  const fits = (row: ItemRow): boolean =>
    passes(row.item, index) && (kind === null || kindOf(row.item) === kind);
  const rows: Row[] = [];
  for (const bundle of index.bundles.values()) {
    const { id } = bundle;
    if (only !== null && id !== only) continue;
    const all = index.rowsBelow.get(id) ?? [];
    const found = all.filter(fits);
    const standsAlone = kind === null && passes(bundle, index) && (filter !== "on" || all.length === 0);
    if (found.length === 0 && !standsAlone) continue;
    // A bundle that is one skill has that skill's row, which also heads its parts.
    const ownSkill = index.skills.has(id) ? all[0] : undefined;
    const isOpen = ownSkill !== undefined || isSearch || !collapsed.has(id);
    const hasRows = all.length > 0 && !isSearch;
    if (!isSearch || (ownSkill ? fits(ownSkill) : standsAlone))
      rows.push(ownSkill ?? { kind: "bundle", id, item: bundle, count: sizeOf(index, id), hasRows, isOpen });
    if (isOpen) for (const row of found) if (row !== ownSkill) rows.push(row);
  }
  if (!isSearch) return rows;
  return ranked(rows, words, (row) =>
    row.kind === "bundle" ? searchedOf(row.item) : (row.searched ??= searchedOf(row.item)),
  );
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
