import { waitFor } from "@testing-library/svelte";
import { expect, test, vi } from "vitest";
import type { Request, Skill } from "../api";
import { fakeBackend, sentChanges } from "../testing/backend";
import { aDisabledSkill, aFailure, anOperation, aReport, givenLibrary } from "../testing/fixtures";
import { flip, sendChange, showReport, tryChange } from "./changes";
import { library } from "./library.svelte";
import { toasts } from "./toasts.svelte";

const lastToast = () => toasts.shown.at(-1);

test("a change is not sent until the one before it has ended, even in failure", async () => {
  let fail: (reason: unknown) => void = () => undefined;
  const first = new Promise((_, reject) => (fail = reject));
  fakeBackend({ change: vi.fn().mockReturnValueOnce(first).mockReturnValue(aReport()) });
  const results = Promise.allSettled([sendChange({ kind: "migrate" }), sendChange({ kind: "remount" })]);
  await waitFor(() => expect(sentChanges()).not.toEqual([]));
  expect(sentChanges()).toMatchObject([{ kind: "migrate" }]);
  fail(aFailure("E002"));
  expect(await results).toMatchObject([{ status: "rejected" }, { status: "fulfilled" }]);
});

test("a switch moves at once, and follows the disk again once the view confirms it", async () => {
  givenLibrary(["kit/a"]);
  const flipping = flip(["kit/a"], false);
  expect(library.isOn("kit/a")).toBe(false);
  await flipping;
  givenLibrary([aDisabledSkill("kit/a")]);
  givenLibrary(["kit/a"]);
  expect(library.isOn("kit/a")).toBe(true);
});

test("a switch moves back when the change fails, and a toast says why", async () => {
  givenLibrary(["kit/a"]);
  fakeBackend({ change: () => Promise.reject(aFailure("E002", "the disk is full")) });
  await flip(["kit/a"], false);
  await waitFor(() => expect(library.isOn("kit/a")).toBe(true));
  expect(lastToast()).toMatchObject({ text: "The disk is full.", details: ["Try again."], tone: "error" });
});

test("a switch that the view never confirms moves back in the end", async () => {
  vi.useFakeTimers();
  givenLibrary(["kit/a"]);
  await flip(["kit/a"], false);
  expect(library.isOn("kit/a")).toBe(false);
  vi.runAllTimers();
  expect(library.isOn("kit/a")).toBe(true);
});

test("the toast's Undo takes back that very operation", async () => {
  await showReport(aReport({ operation: "op-7" }));
  lastToast()
    ?.actions?.find(({ label }) => label === "Undo")
    ?.run();
  await waitFor(() => expect(sentChanges()).toMatchObject([{ kind: "undo", operation: "op-7" }]));
});

test.each([
  ["undo", "Redo"],
  ["redo", "Undo"],
  ["undo-again", "Redo"],
])("after the operation %s the toast offers %s, whatever the summary says", async (operation, label) => {
  fakeBackend({
    history: [
      anOperation("undo-again", { undoes: "redo" }),
      anOperation("redo", { undoes: "undo" }),
      anOperation("undo", { undoes: "change" }),
      anOperation("change"),
    ],
  });
  await showReport(aReport({ operation, summary: "Erledigt" }), { kind: "undo", operation: null });
  expect(lastToast()?.actions).toMatchObject([{ label }]);
});

test("enabling a skill offers to enable what it requires", async () => {
  await showReport(aReport({ ids: ["kit/user"], needs: ["kit/base"] }));
  expect(lastToast()?.details).toEqual(["It requires kit/base, which is still disabled."]);
  lastToast()?.actions?.[0]?.run();
  await waitFor(() =>
    expect(sentChanges()).toMatchObject([{ kind: "enable_with_needs", ids: ["kit/user"] }]),
  );
});

test("a conflict is mentioned only if it concerns what was changed", async () => {
  const conflicts = [
    { agents: ["codex"], skill: "kit/a", path: "", message: "its name is taken", failed: false },
  ];
  await showReport(aReport({ ids: ["kit/b"], conflicts }));
  expect(lastToast()?.details).toEqual([]);
  await showReport(aReport({ ids: ["kit/a"], conflicts }));
  expect(lastToast()?.details).toEqual(["There is a conflict in codex: its name is taken."]);
});

test("a change that is asked for again before it is done is made once, but each Ctrl+Z counts", async () => {
  const twice = (request: Request) => Promise.all([sendChange(request), sendChange(request)]);
  await twice({ kind: "rollback", id: "kit", leaving: null });
  await sendChange({ kind: "rollback", id: "kit", leaving: null });
  await twice({ kind: "undo", operation: null });
  expect(sentChanges().map(({ kind }) => kind)).toEqual(["rollback", "rollback", "undo", "undo"]);
});

test("a toast leaves when its change is undone, or when a second try has worked", async () => {
  const change = vi
    .fn()
    .mockRejectedValueOnce(aFailure("E002"))
    .mockReturnValue(aReport({ operation: "op-1", summary: "Migrated", notes: ["a note"] }));
  fakeBackend({ change, history: [anOperation("op-2", { undoes: "op-1" })] });
  await tryChange({ kind: "migrate" });
  await tryChange({ kind: "migrate" });
  expect(toasts.shown).toMatchObject([{ text: "Migrated" }]);
  await showReport(aReport({ operation: "op-2", summary: "Undid" }), { kind: "undo", operation: null });
  expect(toasts.shown).toMatchObject([{ text: "Undid" }]);
});

test("a toast waits for the view that makes it true, and leaves with the one that makes it false", async () => {
  const toastsWith = (skill: Skill | string): number => {
    givenLibrary([skill]);
    toasts.dropOutdated();
    return toasts.shown.length;
  };
  await showReport(aReport({ ids: ["kit/a"] }), { kind: "disable", ids: ["kit/a"], reason: null });
  expect(["kit/a", aDisabledSkill("kit/a"), "kit/a"].map(toastsWith)).toEqual([1, 1, 0]);
});
