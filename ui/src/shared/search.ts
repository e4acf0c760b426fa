// The one order of search results. It is the twin of core's `library/search.rs`, and both are tested with
// `search-cases.json`. Asking core would cost a round trip for each keystroke.
import { type Item, kindOf, nounOf } from "./kinds";

/** What is searched of one item, in lower case. */
export interface Searched {
  id: string;
  /** The id after a slash, so that each of its parts follows one. */
  path: string;
  name: string;
  /** All that a word may be found in. */
  text: string;
  isSkill: boolean;
}

/** Where the words were found, the best place first. */
const PLACE = { wholeName: 0, startOfName: 1, wordsOfName: 2, insideName: 3, id: 4, anywhere: 5 };
/** A rank is one number, in which the place outweighs the length of any name. */
const PER_PLACE = 1 << 20;

const known = new WeakMap<Item, Searched>();

export function wordsOf(query: string): string[] {
  return query.toLowerCase().split(/\s+/).filter(Boolean);
}

export function hasAll(text: string, words: string[]): boolean {
  for (const word of words) if (!text.includes(word)) return false;
  return true;
}

export function matches(item: Item, words: string[]): boolean {
  return words.length === 0 || hasAll(searchedOf(item).text, words);
}

export function searchedOf(item: Item): Searched {
  let searched = known.get(item);
  if (searched === undefined) {
    const [name, description] = "name" in item ? [item.name, item.description] : [item.id, null];
    const label = "kind" in item ? nounOf(item) : item.title;
    const id = item.id.toLowerCase();
    searched = {
      id,
      path: `/${id}`,
      name: name.toLowerCase().replaceAll(" ", "-"),
      text: [id, name, label, description].join(" ").toLowerCase(),
      isSkill: kindOf(item) === "skill",
    };
    known.set(item, searched);
  }
  return searched;
}

/** Those that have every word, the best first. Equals keep their order. */
export function ranked<T>(all: T[], words: string[], searchedIn: (one: T) => Searched): T[] {
  const placeOf = placeFinder(words);
  // Thousands of rows share a few ranks, so only the ranks are sorted.
  const byRank = new Map<number, T[]>();
  for (const one of all) {
    const searched = searchedIn(one);
    if (!hasAll(searched.text, words)) continue;
    const place = placeOf(searched);
    // Of two names that have the words, the shorter has less besides them.
    const length = place > PLACE.wholeName && place < PLACE.id ? searched.name.length : 0;
    const rank = place * PER_PLACE + length * 2 + (searched.isSkill ? 0 : 1);
    const equals = byRank.get(rank);
    if (equals) equals.push(one);
    else byRank.set(rank, [one]);
  }
  return ([] as T[]).concat(...[...byRank].sort(([one], [other]) => one - other).map(([, equals]) => equals));
}

export function isNamed(item: Item, words: string[]): boolean {
  return placeFinder(words)(searchedOf(item)) === PLACE.wholeName;
}

function placeFinder(words: string[]): (searched: Searched) => number {
  const whole = words.join("-");
  const [endOfPath, hyphened] = [`/${whole}`, words.map((word) => `-${word}`)];
  return ({ id, path, name }) => {
    if (name === whole || path.endsWith(endOfPath)) return PLACE.wholeName;
    if (!hasAll(name, words)) return hasAll(id, words) ? PLACE.id : PLACE.anywhere;
    if (name.startsWith(whole)) return PLACE.startOfName;
    return hasAll(`-${name}`, hyphened) ? PLACE.wordsOfName : PLACE.insideName;
  };
}
