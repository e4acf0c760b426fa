import { SvelteMap } from "svelte/reactivity";
import type { Clash, FileChange, Resolution, StagedItem } from "../../api";

/** The user's answers, by stage and clash. They outlive a visit to another screen. */
const answers = new SvelteMap<string, Record<string, Resolution>>();

export const answersTo = (stage: string): Record<string, Resolution> => answers.get(stage) ?? {};

export function answer(stage: string, clashes: Clash[], resolution: Resolution): void {
  const given = Object.fromEntries(clashes.map(({ id }) => [id, resolution]));
  answers.set(stage, { ...answersTo(stage), ...given });
}

/** A draft is no answer while it has conflict markers. */
export function isDecided(stage: string, clash: Clash): boolean {
  const resolution = answersTo(stage)[clash.id];
  return resolution !== undefined && (resolution !== "edited" || clash.edited !== null);
}

/** Whether the file would have to be replaced as a whole. In a repair there are no clashes to decide. */
export function isOpenConflict(stage: string, { kind, clashes }: FileChange): boolean {
  return kind === "conflict" && (clashes.length === 0 || !clashes.every((clash) => isDecided(stage, clash)));
}

export function openConflicts(stage: string, items: StagedItem[]): number {
  return items
    .flatMap((item) => (item.effect === "unchanged" ? [] : item.changes))
    .filter((change) => isOpenConflict(stage, change)).length;
}
