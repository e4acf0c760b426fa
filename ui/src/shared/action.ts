/** Something that the user can do from the palette, and perhaps with a shortcut. */
export interface Action {
  label: string;
  run: () => unknown;
  /** The key that runs it together with Ctrl or Cmd, in lower case. */
  shortcut?: string;
  /** Shown beside the label, if there is no shortcut to show. */
  hint?: string;
  /** Shown below the label. */
  description?: string | null;
  /** Offered only if the query starts with its verb, so that typing "pdf" finds the skill and not "Uninstall pdf". */
  needsVerb?: boolean;
  /** It has a shortcut only, and the palette leaves it out. */
  isHidden?: boolean;
  /** In a text field, the shortcut keeps its usual meaning. */
  yieldsToTextFields?: boolean;
}

const MODIFIER = navigator.userAgent.includes("Mac") ? "⌘" : "Ctrl+";

export function shortcutLabel(key: string): string {
  return MODIFIER + key.toUpperCase();
}
