import { tick } from "svelte";
import { commands } from "../api";
import { undo } from "../state/changes";
import { library } from "../state/library.svelte";
import { navigation } from "../state/navigation.svelte";

export const MODIFIER: string = navigator.userAgent.includes("Mac") ? "⌘" : "Ctrl+";

/** The keys that work everywhere in the window. */
export function onShortcut(event: KeyboardEvent): void {
  if (!(event.ctrlKey || event.metaKey) || event.altKey || event.shiftKey || library.view?.first_run) return;
  const key = event.key.toLowerCase();
  const isEditing =
    event.target instanceof Element && event.target.matches("input:not([type=checkbox]), textarea");
  if (navigation.dialog !== null && !(key === "k" && navigation.dialog.kind === "palette")) return;
  const actions: Record<string, (() => void) | undefined> = {
    k: () => (navigation.dialog = navigation.dialog ? null : { kind: "palette" }),
    n: () => (navigation.dialog = { kind: "new_skill" }),
    i: () => (navigation.dialog = { kind: "install" }),
    f: () => void focusSearch(),
    r: () => void commands.refresh(),
    ",": () => (navigation.screen = "settings"),
    z: isEditing ? undefined : () => undo(null),
  };
  if (!actions[key]) return;
  event.preventDefault();
  // A field that is removed while it has the focus never reports its change.
  if (isEditing && event.target instanceof HTMLElement && navigation.dialog === null) event.target.blur();
  actions[key]();
}

async function focusSearch(): Promise<void> {
  navigation.screen = "library";
  await tick();
  document.querySelector<HTMLInputElement>("#search")?.select();
}
