import { dialogs } from "../shared/dialogs.svelte";
import { library } from "../shared/library.svelte";
import { paletteDialog } from "./dialogs";
import { isStandIn } from "./focus";
import { allActions } from "./registry";

export const PALETTE_KEY = "k";

/** The keys that work everywhere in the window. */
export function onShortcut(event: KeyboardEvent): void {
  if (!(event.ctrlKey || event.metaKey) || event.altKey || event.shiftKey || library.view?.first_run) return;
  const field =
    event.target instanceof HTMLElement && event.target.matches("input:not([type=checkbox]), textarea")
      ? event.target
      : null;
  const run = actionFor(event.key.toLowerCase(), field !== null && !isStandIn(field));
  if (!run) return;
  event.preventDefault();
  // A field that is removed while it has the focus never reports its change.
  if (dialogs.current === null) field?.blur();
  run();
}

function actionFor(key: string, isTyping: boolean): (() => unknown) | undefined {
  if (key === PALETTE_KEY && paletteDialog.isOpen) return () => dialogs.close();
  if (dialogs.current !== null) return undefined;
  if (key === PALETTE_KEY) return () => paletteDialog.open();
  return allActions().find((action) => action.shortcut === key && !(isTyping && action.yieldsToTextFields))
    ?.run;
}
