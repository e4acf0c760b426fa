import { render, screen, waitFor } from "@testing-library/svelte";
import { expect, test } from "vitest";
import type { Clash, Stage, StagedItem } from "../../api";
import { callsOf, fakeBackend, sentChanges } from "../../testing/backend";
import { aFailure } from "../../testing/fixtures";
import { button, press, textOf } from "../../testing/page";
import { aStagedItem } from "../../testing/staged";
import StageReview from "./StageReview.svelte";

function aClash(id: string, more: Partial<Clash> = {}): Clash {
  const sides = { base: "old\n", mine: "my line\n", theirs: "their line\n" };
  return { id, kind: "lines", line: 154, ...sides, before: "above\n", after: "", edited: null, ...more };
}

function aStage(id: string, clashes: Clash[], more: Partial<StagedItem> = {}): Stage {
  const changes: StagedItem["changes"] = [
    { path: "a.md", kind: "conflict", runs: false, moved_from: null, clashes },
  ];
  const items = [aStagedItem("kit", { effect: "update", changes, ...more })];
  return { stage: id, source: "shop", created_at: "", items, failures: [], notes: [] };
}

function show(stage: Stage, editClash: unknown = null): ReturnType<typeof render<typeof StageReview>> {
  fakeBackend({ staged_files: [], staged_diffs: [], rules: [], edit_clash: editClash });
  return render(StageReview, { stage });
}

test("a clash shows all three sides, and the update waits for an answer", async () => {
  show(aStage("one", [aClash("c1")]));
  const clash = await screen.findByRole("group", { name: "a.md, line 154" });
  expect(textOf(clash)).toMatch(/above ?Base old ?Mine my line ?Theirs their line/);
  expect((await button("Update")).disabled).toBe(true);
  await press("Both");
  await press("Update");
  expect(sentChanges()).toMatchObject([{ accepted: { replace_edits: false, clashes: { c1: "both" } } }]);
});

test("all clashes can be answered at once, and the answers outlive the screen", async () => {
  const stage = aStage("all", [aClash("c1"), aClash("c2", { kind: "source_removed" })]);
  const first = show(stage);
  expect(await screen.findAllByRole("button", { name: "Both" })).toHaveLength(1);
  await press("Keep all mine");
  first.unmount();
  show(stage);
  await press("Update");
  expect(sentChanges()).toMatchObject([{ accepted: { clashes: { c1: "mine", c2: "mine" } } }]);
});

test("a draft counts only once it has no markers", async () => {
  const { rerender } = show(aStage("draft", [aClash("c1")]));
  await press("My editor…");
  await button("I have saved it");
  expect(callsOf("edit_clash")).toEqual([{ stage: "draft", name: "kit", clash: "c1" }]);
  expect((await button("Update")).disabled).toBe(true);
  await rerender({ stage: aStage("draft", [aClash("c1", { edited: "by hand\n" })]) });
  await screen.findByText("by hand");
  expect((await button("Update")).disabled).toBe(false);
});

test("an editor that does not start leaves the answer as it was", async () => {
  show(aStage("broken", [aClash("c1")]), () => Promise.reject(aFailure("E001")));
  await press("Mine");
  await press("My editor…");
  await waitFor(() => expect(callsOf("edit_clash")).toHaveLength(1));
  await press("Update");
  expect(sentChanges()).toMatchObject([{ accepted: { clashes: { c1: "mine" } } }]);
});

test("an update says which enabled skills it takes away", async () => {
  show(aStage("removal", [], { removes: ["kit/a", "kit/b"] }));
  expect(textOf(await screen.findByRole("note"))).toBe("This takes away kit/a, kit/b, which are on.");
});
