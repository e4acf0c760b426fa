import type { Agent, Bundle, Inventory, Need, Skill } from "../api";

/** Every row is this high, so that the list knows any position without measuring. */
export const ROW_HEIGHT = 46;

export type Filter = "all" | "on" | "off" | "attention";

export type Row =
  { kind: "bundle"; id: string; bundle: Bundle; count: number; hasRows: boolean; isOpen: boolean } | SkillRow;

interface SkillRow {
  kind: "skill";
  id: string;
  skill: Skill;
  /** What a search looks in, once one has. */
  text?: string;
}

export interface Index {
  bundles: Map<string, Bundle>;
  skills: Map<string, Skill>;
  skillsOf: Map<string, Skill[]>;
  /** Made once, so that a keystroke neither makes 10,000 objects nor redraws a row that stays. */
  rowsBelow: Map<string, SkillRow[]>;
  /** By id, in two or three words: why a skill or bundle needs the user's attention. */
  attention: Map<string, string>;
  /** How many skills there are, drafts aside. */
  count: number;
}

interface Narrowing {
  bundle: string | null;
  query: string;
  filter: Filter;
  collapsed: ReadonlySet<string>;
}

export function isUnmet(need: Need): boolean {
  return need.required && need.state !== "met";
}

/** A draft is listed, but is not a skill yet. */
export function countSkills(skills: Skill[]): number {
  return skills.filter((skill) => skill.status !== "draft").length;
}

export function indexOf(inventory: Inventory, agents: Agent[], unapproved: string[] = []): Index {
  const skillsOf = new Map<string, Skill[]>(inventory.bundles.map((bundle) => [bundle.id, []]));
  const attention = new Map<string, string>();
  // Later reasons are more pressing, and replace earlier ones.
  for (const problem of inventory.problems) attention.set(problem.skill ?? problem.bundle, "problem");
  for (const item of [...inventory.bundles, ...inventory.skills]) {
    if (item.enabled && item.needs.some(isUnmet)) attention.set(item.id, "unmet need");
  }
  for (const { id, enabled } of inventory.bundles) {
    if (enabled && unapproved.includes(id)) attention.set(id, "to approve");
  }
  for (const conflict of agents.flatMap((agent) => agent.conflicts))
    attention.set(conflict.skill, "conflict");
  for (const skill of inventory.skills) {
    skillsOf.get(skill.bundle)?.push(skill);
    if (skill.status === "draft") attention.set(skill.id, "needs setup");
    if (skill.status === "unreadable") attention.set(skill.id, "unreadable");
  }
  return {
    bundles: new Map(inventory.bundles.map((bundle) => [bundle.id, bundle])),
    skills: new Map(inventory.skills.map((skill) => [skill.id, skill])),
    skillsOf,
    rowsBelow: new Map(
      [...skillsOf].map(([id, skills]) => [
        id,
        skills.map((skill) => ({ kind: "skill", id: skill.id, skill })),
      ]),
    ),
    attention,
    count: countSkills(inventory.skills),
  };
}

const searchTexts = new WeakMap<Skill | Bundle, string>();

export function wordsOf(query: string): string[] {
  return query.toLowerCase().split(/\s+/).filter(Boolean);
}

export function matches(item: Skill | Bundle, words: string[]): boolean {
  return words.length === 0 || hasAll(searchText(item), words);
}

function searchText(item: Skill | Bundle): string {
  let text = searchTexts.get(item);
  if (text === undefined) {
    text = [item.id, item.title, ...("name" in item ? [item.name, item.description] : [])]
      .join(" ")
      .toLowerCase();
    searchTexts.set(item, text);
  }
  return text;
}

function hasAll(text: string, words: string[]): boolean {
  for (const word of words) if (!text.includes(word)) return false;
  return true;
}

/** The list: each bundle that fits or has a skill that does, and those skills below it. */
export function rowsOf(index: Index, { bundle: only, query, filter, collapsed }: Narrowing): Row[] {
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
export function span(rows: Row[], from: string | undefined, to: string): string[] {
  const end = rows.findIndex((row) => row.id === to);
  const found = rows.findIndex((row) => row.id === from);
  const start = found < 0 ? end : found;
  const within = rows.slice(Math.min(start, end), Math.max(start, end) + 1);
  // Sweeping over skills must not pick up the bundles that stand between them.
  const isOfSkills = rows[start]?.kind === "skill";
  const ids = within.filter((row) => !isOfSkills || row.kind === "skill").map((row) => row.id);
  return start <= end ? ids : ids.reverse();
}
