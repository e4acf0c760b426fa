import type { Choosable, PartKind, Runnable, RunnableKind, StagedItem } from "../../api";
import { counted } from "../../shared/words";
import { countedParts } from "./parts";

type RunnableNouns = Partial<Record<RunnableKind, string>>;

const RUNS_BY_ITSELF: RunnableNouns = {
  hook: "hook",
  server: "MCP server",
  program: "program",
  unknown: "program",
};
const RUNS_WHEN_USED: RunnableNouns = {
  injected: "shell command",
  script: "script",
  allowed_tools: "pre-approved tool list",
};

/** A skill or part of a staged plugin, which may or may not be staged itself. */
export interface Member extends Choosable {
  /** The file to read, if it is staged. */
  file: string | null;
  /** A skill's folder, if it is staged. */
  folder: string | null;
  isOff: boolean;
}

/** The ids of what is ticked, for the items whose ticks the user has changed. */
export type Ticks = Record<string, string[]>;

export function membersOf(item: StagedItem): Member[] {
  const staged: Member[] = [
    ...item.skills.map(({ path, name, description, enabled }) => ({
      ...{ id: path.replace(/^skills\//i, ""), name, kind: null, description, isOff: !enabled },
      ...{
        file: path ? `${path}/SKILL.md` : "SKILL.md",
        folder: path,
        chosen: true,
        installed: false,
        needed_by: [],
      },
    })),
    ...item.parts.map(({ id, name, kind, description, enabled, file }) => ({
      ...{ id: id.slice(item.id.length + 1), name, kind, description, isOff: !enabled },
      ...{ file, folder: null, chosen: true, installed: false, needed_by: [] },
    })),
  ];
  if (item.choices.length === 0) return staged;
  // A hook can have another number among the chosen ones.
  const stagedAs = ({ id, kind, description }: Choosable): Member | undefined =>
    staged.find((one) => (kind === "hook" ? one.description?.startsWith(description ?? "") : one.id === id));
  const rank = ({ chosen, needed_by }: Choosable): number => (chosen ? 0 : needed_by.length > 0 ? 1 : 2);
  return item.choices
    .map((one) => ({ file: null, folder: null, isOff: false, ...(one.chosen && stagedAs(one)), ...one }))
    .sort((one, other) => rank(one) - rank(other));
}

export function stagedIds(members: Member[]): string[] {
  return members.filter((one) => one.chosen).map((one) => one.id);
}

/** Without ticks of the user's, it is what is staged. */
export function tickedMembers(item: StagedItem, ticked: string[] | undefined): Member[] {
  return membersOf(item).filter((one) => ticked?.includes(one.id) ?? one.chosen);
}

/** The review as far as it still holds with these ticks. What no skill or part owns is left in. */
export function narrowed(item: StagedItem, ticked: string[] | undefined): StagedItem {
  if (!ticked) return item;
  const [members, isTicked] = [membersOf(item), new Set(ticked)];
  const kept = members.filter((one) => isTicked.has(one.id));
  const owns = ({ file, folder }: Member, path: string): boolean =>
    folder ? path.startsWith(`${folder}/`) : path === file;
  const isOwned = (path: string): boolean => members.some((one) => owns(one, path));
  const stays = (path: string): boolean => !isOwned(path) || kept.some((one) => owns(one, path));
  const runs = ({ kind, file, name, detail }: Runnable): boolean => {
    if (kept.some((one) => one.kind !== "hook" && one.kind !== "server" && owns(one, file))) return true;
    if (kind === "server") return kept.some((one) => one.kind === kind && one.name === name);
    if (kind !== "hook") return kind === "script" && !isOwned(file);
    return kept.some((one) => one.kind === kind && `On ${name}: ${detail}`.startsWith(one.description ?? ""));
  };
  const findings = item.findings.filter(({ path }) => stays(path));
  return {
    ...item,
    findings,
    runnables: item.runnables.filter(runs),
    parts: item.parts.filter(({ file, name }) => kept.some((one) => one.file === file && one.name === name)),
    risky: item.risky && findings.some(({ risk, path }) => risk === "high" && isOwned(path)),
  };
}

/** What runs by itself and is approved with the install, such as "2 hooks and 1 MCP server". */
export function approvedBy(items: StagedItem[]): string {
  const asked = items.map(({ id, effect, runnables }) => ({
    id,
    runnables: runnables.filter(({ is_new }) =>
      effect === "update" ? is_new : effect !== "repair" && effect !== "unchanged",
    ),
  }));
  return countedRunnables(asked, RUNS_BY_ITSELF);
}

/** Everything that can run, such as "1 hook and 3 scripts". */
export function canRun(items: StagedItem[]): string {
  return countedRunnables(items, { ...RUNS_BY_ITSELF, ...RUNS_WHEN_USED });
}

function countedRunnables(items: Pick<StagedItem, "id" | "runnables">[], nouns: RunnableNouns): string {
  const runnables = items.flatMap(({ id, runnables }) => runnables.map((runnable) => ({ ...runnable, id })));
  // A plugin for several agents repeats a hook or server in a file for each.
  const keyOf = ({ id, kind, name, detail, file }: Runnable & { id: string }): string =>
    [id, name, kind === "server" || detail, kind in RUNS_WHEN_USED && file].join(" ");
  const words = [...new Set(Object.values(nouns))].flatMap((noun) => {
    const count = new Set(runnables.filter(({ kind }) => nouns[kind] === noun).map(keyOf)).size;
    return count > 0 ? [counted(count, noun)] : [];
  });
  return [words.slice(0, -1).join(", "), words.at(-1)].filter(Boolean).join(" and ");
}

/** "3 skills, 1 command" */
export function countedMembers(members: { kind: PartKind | null }[]): string {
  const parts = members.flatMap(({ kind }) => (kind ? [{ kind }] : []));
  const skills = members.length - parts.length;
  return [skills > 0 && counted(skills, "skill"), countedParts(parts)].filter(Boolean).join(", ");
}
