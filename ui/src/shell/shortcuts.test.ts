import { waitFor } from "@testing-library/svelte";
import { expect, test } from "vitest";
import { newSkillDialog } from "../features/library/dialogs";
import { dialogs } from "../shared/dialogs.svelte";
import { library } from "../shared/library.svelte";
import { navigation } from "../shared/navigation.svelte";
import { sentChanges } from "../testing/backend";
import { aView } from "../testing/fixtures";
import { paletteDialog } from "./dialogs";
import { onShortcut } from "./shortcuts";

/** Whether the window took the key. */
function chord(
  key: string,
  more: KeyboardEventInit = {},
  target: Element = document.createElement("div"),
): boolean {
  target.addEventListener("keydown", (event) => onShortcut(event as KeyboardEvent));
  return !target.dispatchEvent(
    new KeyboardEvent("keydown", { key, ctrlKey: true, cancelable: true, ...more }),
  );
}

test("a screen's shortcut opens it, with Ctrl or with Cmd", () => {
  chord(",", { ctrlKey: false, metaKey: true });
  expect(navigation.screen).toBe("settings");
  chord("f");
  expect(navigation.screen).toBe("library");
});

test("Ctrl+K opens the palette and closes it again", () => {
  chord("k");
  expect(paletteDialog.isOpen).toBe(true);
  chord("k");
  expect(dialogs.current).toBeNull();
});

test("no shortcut replaces a dialog that is open", () => {
  chord("n");
  expect([chord("i"), chord("k"), newSkillDialog.isOpen]).toEqual([false, false, true]);
});

test("Ctrl+Z undoes a change, but in a text field it is left to the field", async () => {
  expect(chord("z", {}, document.createElement("input"))).toBe(false);
  expect(chord("z")).toBe(true);
  await waitFor(() => expect(sentChanges()).toMatchObject([{ kind: "undo", operation: null }]));
});

test("other chords, and every chord during the first run, are left alone", () => {
  expect([
    chord("c"),
    chord("n", { shiftKey: true }),
    chord("n", { altKey: true }),
    chord("n", { ctrlKey: false }),
  ]).not.toContain(true);
  library.view = { ...aView([]), first_run: true };
  expect(chord("n")).toBe(false);
});
