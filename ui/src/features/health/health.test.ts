import { render } from "@testing-library/svelte";
import { beforeEach, expect, test } from "vitest";
import { dialogs } from "../../shared/dialogs.svelte";
import { callsOf, fakeBackend } from "../../testing/backend";
import { aFinding } from "../../testing/fixtures";
import { button, fill, press, textOf, toggle } from "../../testing/page";
import CheckPanel from "./CheckPanel.svelte";

const risky = aFinding("kit/run.sh", { risk: "high", severity: "error" });
const fixable = aFinding("kit/SKILL.md", { fixable: true });
const fixes = [
  { path: "kit/SKILL.md", diff: "" },
  { path: "other/SKILL.md", diff: "" },
];
const defaults = { root: "/library", skills: 2, findings: [risky, fixable], fixes };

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
