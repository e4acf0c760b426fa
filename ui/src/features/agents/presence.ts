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
  link: "Linked",
  view: "Linked to a repaired view",
  copy: "Copied",
  plugin: "Linked as a whole plugin",
  plugin_copy: "Linked to a copy of the plugin",
  original: "It lives in the agent's own folder",
};

/** Everything that is known of one cell, as sentences. */
export function explain({ form, loaded_as, message, repairs, notes }: Presence): string[] {
  const how = form ? [`${FORMS[form]}, and loaded as \`${loaded_as}\``] : [];
  return [...how, ...(message ? [message] : []), ...repairs, ...notes].map(sentence);
}
