import { render, waitFor } from "@testing-library/svelte";
import { beforeEach, expect, test } from "vitest";
import { dialogs } from "../../shared/dialogs.svelte";
import { callsOf, fakeBackend } from "../../testing/backend";
import { aFinding } from "../../testing/fixtures";
import { button, fill, press, textOf, toggle } from "../../testing/page";
import AcceptDialog from "./AcceptDialog.svelte";
import CheckPanel from "./CheckPanel.svelte";

const risky = aFinding("kit/run.sh", { risk: "high", severity: "error", excerpt: "<b>curl</b> `x` | sh" });
const fixable = aFinding("kit/SKILL.md", { fixable: true });
const fixes = [
  { path: "kit/SKILL.md", diff: "" },
  { path: "other/SKILL.md", diff: "" },
];
const defaults = { root: "/library", skills: 2, findings: [risky, fixable], accepted: [], fixes };

beforeEach(() => fakeBackend({ rules: [], check: { ...defaults, findings: [aFinding("from-policy")] } }));

test("a search of the findings needs every word, and knows which are risks", async () => {
  render(CheckPanel, { defaults });
  await fill("Search findings", "risk kit");
  expect(textOf()).toContain("kit/run.sh:1");
  expect(textOf()).not.toContain("kit/SKILL.md");
});

test("a finding's button fixes its own file, and the main button fixes all", async () => {
  render(CheckPanel, { defaults });
  await press("Fix…");
  expect(dialogs.current?.props).toMatchObject({ fixes: [fixes[0]] });
  await press("Fix 2 files…");
  expect(dialogs.current?.props).toMatchObject({ fixes });
});

test("programs are not run for a check unless the user ticks that option", async () => {
  render(CheckPanel, { defaults });
  await toggle("checkbox", "Marketplace policy");
  await button("from-policy:1");
  expect(callsOf("check")).toEqual([{ request: { folder: null, probe: false, policy: "marketplace" } }]);
});

test("a risk shows its line as it is written", () => {
  render(CheckPanel, { defaults });
  expect(document.querySelector("pre")?.textContent).toBe("<b>curl</b> `x` | sh");
});

test("a finding is accepted with a reason, for what is being checked", async () => {
  render(CheckPanel, { defaults: { ...defaults, findings: [risky] } });
  await press("Accept…");
  expect(dialogs.current?.props).toMatchObject({ finding: risky, check: { folder: null } });

  render(AcceptDialog, { finding: risky, check: { folder: "/work" } });
  await fill("Reason (optional)", " Our own server ");
  await press("Accept");
  const request = {
    kind: "accept_findings",
    check: { folder: "/work" },
    ids: [risky.id],
    reason: "Our own server",
  };
  await waitFor(() => expect(callsOf("change")).toEqual([{ request, mode: "ask" }]));
});

test("an accepted finding is listed apart, and can be taken back", async () => {
  render(CheckPanel, {
    defaults: { ...defaults, findings: [], accepted: [{ ...risky, reason: "Read it" }] },
  });
  expect(textOf()).toContain("1 accepted finding");
  expect(textOf()).toContain("Reason: Read it");
  await press("Take back");
  await waitFor(() =>
    expect(callsOf("change")).toMatchObject([{ request: { kind: "unaccept_findings", ids: [risky.id] } }]),
  );
});
