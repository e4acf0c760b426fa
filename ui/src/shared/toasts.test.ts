import { expect, test, vi } from "vitest";
import { aFailure } from "../testing/fixtures";
import { toasts } from "./toasts.svelte";

const texts = () => toasts.shown.map((toast) => toast.text);

test("a plain confirmation gives way to the next toast, but an error stays", () => {
  toasts.fail(aFailure("E002", "no room"));
  toasts.show({ text: "Disabled a" });
  toasts.show({ text: "Disabled b" });
  expect(texts()).toEqual(["No room.", "Disabled b"]);
});

test("only the latest three are shown, and none twice", () => {
  for (const text of ["a", "b", "c", "d", "d"]) toasts.show({ text, tone: "error" });
  expect(texts()).toEqual(["b", "c", "d"]);
});

test("a toast does not expire while the user is on it", () => {
  vi.useFakeTimers();
  toasts.show({ text: "Done" });
  toasts.isPaused = true;
  vi.runOnlyPendingTimers();
  expect(texts()).toEqual(["Done"]);
  toasts.isPaused = false;
  vi.runOnlyPendingTimers();
  expect(texts()).toEqual([]);
});
