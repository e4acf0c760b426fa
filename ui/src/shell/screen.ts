import type { IconNode } from "lucide";
import { type Importer, type Lazy, lazy } from "../shared/lazy.svelte";

interface ScreenOptions {
  /** A count or a grade, shown in the sidebar unless it is zero or missing. */
  badge?: () => number | string | null | undefined;
  /** The badge counts things that wait for the user. */
  highlightsBadge?: boolean;
  /** The sidebar lists it only while it has a badge, and the palette never does. */
  isTemporary?: boolean;
  /** The sidebar lists it below the bundles. */
  isAtBottom?: boolean;
  /** The key that opens it together with Ctrl or Cmd, in lower case. */
  shortcut?: string;
  /** Replaces the plain change of screen, for a screen that must also reset or choose what it shows. */
  onSidebarClick?: () => void;
}

export interface ScreenDefinition extends ScreenOptions {
  label: string;
  icon: IconNode;
  /** Null for the library, which App keeps mounted underneath every other screen. */
  content: Lazy | null;
}

export function defineScreen(
  label: string,
  icon: IconNode,
  importer: Importer<Record<string, never>> | null,
  options: ScreenOptions = {},
): ScreenDefinition {
  return { label, icon, content: importer && lazy(importer), ...options };
}
