import { skillList } from "../features/library/list.svelte";
import type { Action } from "../shared/action";
import { flip } from "../shared/changes";
import { type Item, nounOf } from "../shared/kinds";
import { library } from "../shared/library.svelte";
import { hasAll, isNamed, ranked, searchedOf, wordsOf } from "../shared/search";
import { allActions } from "./registry";

const MAX_ITEMS = 40;

/** What has that very name, then the actions that fit, then other skills, parts and bundles. */
export function paletteResults(query: string): Action[] {
  const words = wordsOf(query);
  const [verb, ...afterVerb] = words;
  // "disable pdf" switches without selecting.
  const switchTo =
    afterVerb.length > 0 && (verb === "enable" || verb === "disable") ? verb === "enable" : null;
  const terms = switchTo === null ? words : afterVerb;
  const items = matchingItems(terms, switchTo);
  const found = items.map((item) => actionFor(item, switchTo));
  const actions = matchingActions(words).filter(({ label }) => !found.some((one) => one.label === label));
  const named = items.filter((item) => isNamed(item, terms)).length;
  return [...found.slice(0, named), ...actions, ...found.slice(named)];
}

function matchingActions(words: string[]): Action[] {
  return allActions().filter(({ label, needsVerb, isHidden }) => {
    const text = label.toLowerCase();
    return !isHidden && hasAll(text, words) && (!needsVerb || text.startsWith(words[0] ?? ""));
  });
}

function matchingItems(terms: string[], switchTo: boolean | null): Item[] {
  if (terms.length === 0) return [];
  const { bundles, skills, rowsBelow } = library.index;
  const all = [...bundles.values()].flatMap((bundle): Item[] => [
    ...(skills.has(bundle.id) ? [] : [bundle]),
    ...(rowsBelow.get(bundle.id) ?? []).map((row) => row.item),
  ]);
  const found = ranked(all, terms, searchedOf);
  return (switchTo === null ? found : found.filter(({ id }) => library.isOn(id) !== switchTo)).slice(
    0,
    MAX_ITEMS,
  );
}

function actionFor(item: Item, switchTo: boolean | null): Action {
  return {
    label: switchTo === null ? item.id : `${switchTo ? "Enable" : "Disable"} ${item.id}`,
    description: item.description,
    hint: nounOf(item) + (library.isEnabled(item) ? "" : ", off"),
    run: () => (switchTo === null ? skillList.reveal(item.id) : flip([item.id], switchTo)),
  };
}
