import { cleanup, render, screen, waitFor } from "@testing-library/svelte";
import { expect, test, vi } from "vitest";
import type { Finding, Runnable, StagedItem, StagedPart } from "../../api";
import { fakeBackend, sentChanges } from "../../testing/backend";
import { anImpact, aReport } from "../../testing/fixtures";
import { aStagedItem as anItem } from "../../testing/staged";
import { button, press, textOf, toggle } from "../../testing/page";
import { skillList } from "../library/list.svelte";
import { review } from "./review.svelte";
import StageReview from "./StageReview.svelte";

function show(items: StagedItem[], change: unknown = aReport({ ids: ["kit"] }), choose?: unknown): void {
  fakeBackend({ staged_files: [], staged_diffs: [], rules: [], change, choose });
  render(StageReview, {
    stage: { stage: "s1", source: "shop", created_at: "", items, failures: [], notes: [] },
  });
}

const NO_CONSENT = { accept_mismatch: false, accept_risk: false, replace_edits: false };

test.each<[keyof typeof NO_CONSENT, Partial<StagedItem>, RegExp]>([
  ["accept_mismatch", { verification: "mismatch" }, /hash does not match/],
  ["accept_risk", { risky: true }, /high-risk/],
  [
    "replace_edits",
    { changes: [{ path: "a.md", kind: "conflict", runs: false, moved_from: null, clashes: [] }] },
    /^Replace my changes/,
  ],
])("%s has to be ticked, and gives no other consent", async (consent, more, caption) => {
  show([anItem("kit", more)]);
  expect((await button("Install")).disabled).toBe(true);
  await toggle("checkbox", caption);
  await press("Install");
  expect(sentChanges()).toMatchObject([{ mode: "ask", accepted: { ...NO_CONSENT, [consent]: true } }]);
});

test("a risky plugin that is left out needs no consent", async () => {
  show([anItem("kit"), anItem("risky", { risky: true })]);
  await toggle("checkbox", "Include risky");
  await press("Install");
  await waitFor(() => expect(skillList.selection).toEqual(["kit"]));
  expect(sentChanges()).toMatchObject([{ accepted: { ...NO_CONSENT, skip: ["risky"] } }]);
});

test("an update that would break other skills shows them, and needs a second press", async () => {
  const decision = { decision: "dependents", dependents: [], impact: anImpact({ required: ["app/user"] }) };
  show(
    [anItem("kit", { effect: "update" })],
    vi.fn().mockReturnValueOnce(decision).mockReturnValue(aReport()),
  );
  await press("Update");
  await screen.findByText("app/user");
  await waitFor(async () => expect((await button("Update anyway")).disabled).toBe(false));
  await press("Update anyway");
  expect(sentChanges().map(({ mode }) => mode)).toEqual(["ask", "consent"]);
});

test("the parts are listed, and a loss that many share is named once", async () => {
  const parts = Array.from({ length: 30 }, (_, number): StagedPart => ({
    id: `kit/agents/a${number}`,
    kind: "subagent",
    name: `a${number}`,
    description: null,
    file: `agents/a${number}.md`,
    enabled: true,
    caveats: [{ agent: "toy", kind: number < 2 ? "held_back" : "dropped", message: "it has no limits" }],
  }));
  show([anItem("kit", { parts })]);
  await screen.findByRole("heading", { name: "30 subagents" });
  screen.getByText("toy: 2 parts held back");
  screen.getByText("toy: 28 parts changed");
  expect(screen.getAllByText("It has no limits.")).toHaveLength(2);
  expect(screen.queryByRole("button", { name: "a29" })).toBeNull();
  await press("Show all 30");
  await button("a29");
});

const aSkill = (name: string) => ({ path: `skills/${name}`, name, description: null, enabled: true });
const SERVER: Runnable = { kind: "server", file: ".mcp.json", name: "db", detail: "serve", is_new: false };
const DB: StagedPart = {
  id: "kit/servers/db",
  kind: "server",
  name: "db",
  description: "serve",
  file: ".mcp.json",
  enabled: true,
  caveats: [],
};
const aRisk = (path: string) =>
  ({ id: path, rule: "r", severity: "error", risk: "high", path, message: "bad", excerpt: null }) as Finding;
const KIT = anItem("kit", {
  skills: ["plan", "shady"].map(aSkill),
  parts: [DB],
  runnables: [SERVER],
  findings: [aRisk("skills/shady/run.sh")],
  risky: true,
});
const stageOf = (item: StagedItem) => vi.fn().mockReturnValue({ stage: "s2", items: [item] });

test("what is not ticked needs no consent, is not approved, and is not installed", async () => {
  const choose = stageOf(anItem("kit", { skills: [aSkill("plan")] }));
  show([KIT], undefined, choose);
  expect((await button("Install and approve 1 MCP server")).disabled).toBe(true);
  await press("None");
  expect((await button("Install 0 of 3")).disabled).toBe(true);
  await toggle("checkbox", "Take the skill plan");
  await press("Install 1 of 3");
  await waitFor(() => expect(sentChanges()).toMatchObject([{ stage: "s2", accepted: NO_CONSENT }]));
  expect(choose.mock.calls[0]?.[0]).toMatchObject({ stage: "s1", chosen: { kit: ["plan"] } });
});

test("a choice that turns out to bring a risk is shown again", async () => {
  show([KIT], undefined, stageOf(anItem("kit", { findings: [aRisk("skills/shady/run.sh")], risky: true })));
  await toggle("checkbox", "Take the skill shady");
  await toggle("checkbox", "Take the MCP server db");
  await press("Install 1 of 3");
  await waitFor(() => expect(review.stage).toBe("s2"));
  expect(sentChanges()).toEqual([]);
});

test("what a chosen skill uses is offered, and is reviewed before it is installed", async () => {
  const one = { kind: null, description: null, installed: false };
  const choices = [
    { ...one, id: "plan", name: "plan", chosen: true, needed_by: [] },
    { ...one, id: "grill", name: "grill", chosen: false, needed_by: ["plan"] },
  ];
  review.stage = "s1";
  show([anItem("kit", { skills: [aSkill("plan")], choices })], undefined, stageOf(anItem("kit")));
  await screen.findByText("used by plan");
  await toggle("checkbox", "Take the skill grill");
  await press("Add 1 to the review");
  await waitFor(() => expect(review.stage).toBe("s2"));
  expect(sentChanges()).toEqual([]);
});

test("it opens with what is ticked and what can run, and the ticks outlive a visit elsewhere", async () => {
  const items = [anItem("kit", { skills: [aSkill("a"), aSkill("b")], parts: [DB], runnables: [SERVER] })];
  const summary = () => textOf(screen.getByLabelText("Summary"));
  show(items);
  expect(summary()).toBe("What you get 2 skills, 1 MCP server a, b and db What can run 1 MCP server");
  expect(screen.getByText("abc").closest("details")?.open).toBe(false);
  await toggle("checkbox", "Take the MCP server db");
  cleanup();
  show(items);
  expect(summary()).toBe("What you get 2 skills a and b What can run Nothing");
  await button("Install 2 of 3");
});
