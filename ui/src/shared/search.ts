import type { Bundle, Skill } from "../api";

const searchTexts = new WeakMap<Skill | Bundle, string>();

export function wordsOf(query: string): string[] {
  return query.toLowerCase().split(/\s+/).filter(Boolean);
}

export function matches(item: Skill | Bundle, words: string[]): boolean {
  return words.length === 0 || hasAll(searchText(item), words);
}

export function searchText(item: Skill | Bundle): string {
  let text = searchTexts.get(item);
  if (text === undefined) {
    text = [item.id, item.title, ...("name" in item ? [item.name, item.description] : [])]
      .join(" ")
      .toLowerCase();
    searchTexts.set(item, text);
  }
  return text;
}

export function hasAll(text: string, words: string[]): boolean {
  for (const word of words) if (!text.includes(word)) return false;
  return true;
}
