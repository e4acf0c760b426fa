import type { Agent, Bundle, Inventory, LibraryEvent, Need, Skill } from "../api";

export interface SkillRow {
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

export function isUnmet(need: Need): boolean {
  return need.required && need.state !== "met";
}

/** A draft is listed, but is not a skill yet. */
export function countSkills(skills: Skill[]): number {
  return skills.filter((skill) => skill.status !== "draft").length;
}

/** The id of the skill or bundle that an event is about. */
export function subjectOf(event: LibraryEvent): string {
  return event.skill === null ? event.bundle : `${event.bundle}/${event.skill}`;
}

export function indexOf(inventory: Inventory, agents: Agent[], unapproved: string[] = []): Index {
  const skillsOf = new Map<string, Skill[]>(inventory.bundles.map((bundle) => [bundle.id, []]));
  const attention = new Map<string, string>();
  // Later reasons are more pressing, and replace earlier ones.
  for (const problem of inventory.problems) attention.set(problem.skill ?? problem.bundle, "problem");
  for (const item of [...inventory.bundles, ...inventory.skills]) {
    if (item.enabled && item.needs.some(isUnmet)) attention.set(item.id, "unmet dependency");
  }
  for (const { id, enabled } of inventory.bundles) {
    if (enabled && unapproved.includes(id)) attention.set(id, "needs approval");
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
