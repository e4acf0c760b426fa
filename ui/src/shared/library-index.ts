import type { Agent, Bundle, Inventory, LibraryEvent, Need, Part, Skill } from "../api";
import { ALL_KINDS, type Kind, KINDS } from "./kinds";
import type { Searched } from "./search";
import { counted } from "./words";

/** A row below a bundle. */
export type ItemRow = ({ kind: "skill"; item: Skill } | { kind: "part"; item: Part }) & {
  id: string;
  /** What a search looks in, once one has. */
  searched?: Searched;
};

export interface Index {
  bundles: Map<string, Bundle>;
  skills: Map<string, Skill>;
  skillsOf: Map<string, Skill[]>;
  parts: Map<string, Part>;
  partsOf: Map<string, Part[]>;
  /** The kinds of which the library has any. */
  kinds: Kind[];
  /** Made once, so that a keystroke neither makes 10,000 objects nor redraws a row that stays. */
  rowsBelow: Map<string, ItemRow[]>;
  /** By id, in two or three words: why a skill, part or bundle needs the user's attention. */
  attention: Map<string, string>;
  /** Each tag in order, with the ids of the skills and bundles that have it themselves. */
  tagged: Map<string, string[]>;
  /** How many skills there are, drafts aside. */
  count: number;
}

export function isUnmet(need: Need): boolean {
  return need.required && need.state !== "met";
}

/** A draft is listed, but is not a skill yet. */
export function countSkills(skills: Skill[]): number {
  return skills.filter((skill) => skill.status !== "draft").length;
}

/** How many skills and parts a bundle has. */
export function sizeOf(index: Index, bundle: string): number {
  return countSkills(index.skillsOf.get(bundle) ?? []) + (index.partsOf.get(bundle)?.length ?? 0);
}

/** What a bundle has of each kind: "2 skills", "1 command". */
export function contentsOf(index: Index, bundle: string): string[] {
  const [skills, parts] = [index.skillsOf.get(bundle) ?? [], index.partsOf.get(bundle) ?? []];
  return ALL_KINDS.flatMap((kind) => {
    const count = kind === "skill" ? countSkills(skills) : parts.filter((part) => part.kind === kind).length;
    return count > 0 ? [counted(count, KINDS[kind].noun)] : [];
  });
}

/** The id of the skill or bundle that an event is about. */
export function subjectOf(event: LibraryEvent): string {
  return event.skill === null ? event.bundle : `${event.bundle}/${event.skill}`;
}

function byTag({ bundles, skills }: Inventory): Map<string, string[]> {
  const tagged = new Map<string, Set<string>>();
  for (const { id, tags } of [...bundles, ...skills]) {
    for (const tag of tags) tagged.set(tag, (tagged.get(tag) ?? new Set<string>()).add(id));
  }
  return new Map([...tagged.keys()].sort().map((tag) => [tag, [...(tagged.get(tag) ?? [])]]));
}

export function indexOf(inventory: Inventory, agents: Agent[], unapproved: string[] = []): Index {
  const skillsOf = new Map<string, Skill[]>(inventory.bundles.map((bundle) => [bundle.id, []]));
  const partsOf = new Map<string, Part[]>(inventory.bundles.map((bundle) => [bundle.id, []]));
  const rowsBelow = new Map<string, ItemRow[]>(inventory.bundles.map((bundle) => [bundle.id, []]));
  const kinds = new Set<Kind>(inventory.skills.length > 0 ? ["skill"] : []);
  const attention = new Map<string, string>();
  // Later reasons are more pressing, and replace earlier ones.
  for (const problem of inventory.problems) attention.set(problem.skill ?? problem.bundle, "problem");
  for (const item of [...inventory.bundles, ...inventory.skills]) {
    if (item.enabled && item.needs.some(isUnmet)) attention.set(item.id, "unmet dependency");
  }
  for (const { id, enabled } of inventory.bundles) {
    if (enabled && unapproved.includes(id)) attention.set(id, "needs approval");
  }
  for (const conflict of agents.flatMap((agent) => agent.conflicts)) {
    // A fault in an agent's own file concerns no row.
    if (conflict.skill !== "") attention.set(conflict.skill, "conflict");
  }
  for (const skill of inventory.skills) {
    skillsOf.get(skill.bundle)?.push(skill);
    rowsBelow.get(skill.bundle)?.push({ kind: "skill", id: skill.id, item: skill });
    if (skill.status === "draft") attention.set(skill.id, "needs setup");
    if (skill.status === "unreadable") attention.set(skill.id, "unreadable");
  }
  for (const part of inventory.parts) {
    partsOf.get(part.bundle)?.push(part);
    rowsBelow.get(part.bundle)?.push({ kind: "part", id: part.id, item: part });
    kinds.add(part.kind);
  }
  return {
    bundles: new Map(inventory.bundles.map((bundle) => [bundle.id, bundle])),
    skills: new Map(inventory.skills.map((skill) => [skill.id, skill])),
    skillsOf,
    parts: new Map(inventory.parts.map((part) => [part.id, part])),
    partsOf,
    kinds: ALL_KINDS.filter((kind) => kinds.has(kind)),
    rowsBelow,
    attention,
    tagged: byTag(inventory),
    count: countSkills(inventory.skills),
  };
}
