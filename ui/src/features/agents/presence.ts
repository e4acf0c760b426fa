import type { MountForm, Presence, PresenceState } from "../../api";
import { sentence } from "../../shared/words";

export const STATES: Record<PresenceState, { label: string; tone: string }> = {
  mounted: { label: "mounted", tone: "accent" },
  repaired: { label: "repaired", tone: "accent" },
  original: { label: "original", tone: "accent" },
  shared: { label: "visible anyway", tone: "warning" },
  pending: { label: "not mounted yet", tone: "warning" },
  conflict: { label: "conflict", tone: "danger" },
  off: { label: "off", tone: "" },
};

const FORMS: Record<MountForm, string> = {
  link: "The agent has a link to it",
  view: "The agent has a link to a repaired view of it",
  copy: "The agent has a copy of it",
  plugin: "The agent has a link to the whole plugin",
  plugin_copy: "The agent has a link to a copy of the plugin",
  original: "The agent has the original in its own folder",
};

/** Everything that is known of one cell, as sentences. */
export function explain({ form, loaded_as, message, repairs, notes }: Presence): string[] {
  const how = form ? [`${FORMS[form]}, and loads it as \`${loaded_as}\``] : [];
  return [...how, ...(message ? [message] : []), ...repairs, ...notes].map(sentence);
}
