import type { Bundle, Skill } from "../../api";
import { countSkills, type Index, type SkillRow } from "../../shared/library-index";
import { hasAll, matches, searchText, wordsOf } from "../../shared/search";

/** Every row is this high, so that the list knows any position without measuring. */
export const ROW_HEIGHT = 46;

export type Filter = "all" | "on" | "off" | "attention";

export type Row =
  { kind: "bundle"; id: string; bundle: Bundle; count: number; hasRows: boolean; isOpen: boolean } | SkillRow;

export interface ListOptions {
  bundle: string | null;
  query: string;
  filter: Filter;
  collapsed: ReadonlySet<string>;
}

/** The list: each bundle that fits or has a skill that does, and those skills below it. */
export function rowsOf(index: Index, { bundle: only, query, filter, collapsed }: ListOptions): Row[] {
  const words = wordsOf(query);
  const passes = {
    all: () => true,
    on: (item: Skill | Bundle) => item.enabled,
    off: (item: Skill | Bundle) => !item.enabled,
    attention: (item: Skill | Bundle) => index.attention.has(item.id),
  }[filter];
  const fits = (row: SkillRow): boolean =>
    passes(row.skill) && (words.length === 0 || hasAll((row.text ??= searchText(row.skill)), words));
  const rows: Row[] = [];
  for (const bundle of index.bundles.values()) {
    if (only !== null && bundle.id !== only) continue;
    const all = index.skillsOf.get(bundle.id) ?? [];
    const skills = index.rowsBelow.get(bundle.id)?.filter(fits) ?? [];
    const isOneSkill = index.skills.has(bundle.id);
    const standsAlone = passes(bundle) && matches(bundle, words) && (filter !== "on" || all.length === 0);
    if (skills.length === 0 && !standsAlone) continue;
    // A search must show what it found.
    const isOpen = isOneSkill || words.length > 0 || !collapsed.has(bundle.id);
    if (!isOneSkill)
      rows.push({
        kind: "bundle",
        id: bundle.id,
        bundle,
        count: countSkills(all),
        hasRows: all.length > 0,
        isOpen,
      });
    if (isOpen) for (const row of skills) rows.push(row);
  }
  return rows;
}

/** The ids from one row to another, in either direction. */
export function idsBetween(rows: Row[], from: string | undefined, to: string): string[] {
  const end = rows.findIndex((row) => row.id === to);
  const found = rows.findIndex((row) => row.id === from);
  const start = found < 0 ? end : found;
  const within = rows.slice(Math.min(start, end), Math.max(start, end) + 1);
  // Sweeping over skills must not pick up the bundles that stand between them.
  const isOfSkills = rows[start]?.kind === "skill";
  const ids = within.filter((row) => !isOfSkills || row.kind === "skill").map((row) => row.id);
  return start <= end ? ids : ids.reverse();
}
