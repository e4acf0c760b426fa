import { render } from "@testing-library/svelte";
import { expect, test } from "vitest";
import type { Budget as Costs, Cost } from "../../api";
import { fakeBackend } from "../../testing/backend";
import { press, textOf } from "../../testing/page";
import Budget from "./Budget.svelte";

const cost = (characters: number): Cost => ({ characters, tokens: characters / 4 });

const budget: Costs = {
  agents: [
    {
      agent: "codex",
      name: "Codex",
      skills: 0,
      listing: cost(0),
      budget: null,
      outside: 2,
      outside_listing: cost(80),
      built_in: cost(0),
      counted: cost(80),
      total: cost(480),
      projects: [{ name: "app", path: "/app", counted: cost(120) }],
      parts: { rules: 2, subagents: 1, commands: 0, listing: cost(400), uncounted_servers: 3 },
    },
  ],
  bundles: [],
  skills: [],
  parts: [{ id: "kit/rules/tone", enabled: true, listing: cost(40), invoked: cost(0) }],
  hooks: {},
};

test("an agent's parts are counted beside its skills, and can be listed by cost", async () => {
  fakeBackend({});
  render(Budget, { budget });
  expect(textOf()).toContain("0 skills of the library and 2 from elsewhere has 80 characters");
  expect(textOf()).toContain("In app: 120 characters");
  expect(textOf()).toContain("Its parts, 2 rules and 1 subagent, take 400 characters, about 100 tokens.");
  expect(textOf()).toContain("The tools of 3 MCP servers are not counted.");
  expect(textOf()).not.toContain("kit/rules/tone");
  await press("By part");
  expect(textOf()).toContain("kit/rules/tone");
});
