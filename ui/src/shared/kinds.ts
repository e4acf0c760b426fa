import { BookOpen, Plug, Scale, Terminal, UserRound, Webhook, type IconNode } from "lucide";
import type { Bundle, Part, PartKind, Skill } from "../api";

/** Anything in the library that has a switch. */
export type Item = Skill | Part | Bundle;

/** What a bundle can hold. */
export type Kind = "skill" | PartKind;

export const KINDS: Record<Kind, { noun: string; icon: IconNode }> = {
  skill: { noun: "skill", icon: BookOpen },
  command: { noun: "command", icon: Terminal },
  subagent: { noun: "subagent", icon: UserRound },
  hook: { noun: "hook", icon: Webhook },
  server: { noun: "MCP server", icon: Plug },
  rule: { noun: "rule", icon: Scale },
};

export const ALL_KINDS = Object.keys(KINDS) as Kind[];

export function kindOf(item: Item): Kind | "bundle" {
  if ("kind" in item) return item.kind;
  return "bundle" in item ? "skill" : "bundle";
}

/** What an item is called in a sentence, such as "subagent". */
export function nounOf(item: Item): string {
  const kind = kindOf(item);
  return kind === "bundle" ? kind : KINDS[kind].noun;
}

/** A model can start skills and commands, so those and their bundles have a manual-only switch. */
export function canBeManual(item: Item): boolean {
  return !("kind" in item) || item.kind === "command";
}

/** Hooks and servers start programs, so they have no text to read and they need approval. */
export function runsByItself(part: Part): boolean {
  return part.kind === "hook" || part.kind === "server";
}
