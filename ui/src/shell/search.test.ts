import { beforeEach, expect, test } from "vitest";
import { rowsOf } from "../features/library/rows";
import { library } from "../shared/library.svelte";
import cases from "../shared/search-cases.json";
import { aPart, aSkill, givenLibrary } from "../testing/fixtures";
import { paletteResults } from "./palette";

beforeEach(() =>
  givenLibrary([
    ...Object.entries(cases.skills).map(([id, description]) => aSkill(id, { description })),
    ...Object.entries(cases.commands).map(([id, description]) => aPart(id, "command", { description })),
  ]),
);

// Core is tested with the same file.
test.each(Object.entries(cases.results))("the list and the palette rank “%s” as core does", (query, ids) => {
  const rows = rowsOf(library.index, {
    bundle: null,
    query,
    filter: "all",
    kind: null,
    tag: null,
    order: "name",
    collapsed: new Set(),
    tallies: new Map(),
  });
  expect(rows.map((row) => row.id)).toEqual(ids);
  expect(paletteResults(query).map((result) => result.label)).toEqual(ids);
});

test("in the palette an exact name comes before the actions, with its description", () => {
  givenLibrary(["kit/health-checks", aSkill("kit/health", { description: "Checks a pulse" })]);
  expect(paletteResults("health")).toMatchObject([
    { label: "kit/health", description: "Checks a pulse" },
    { label: "Go to Health" },
    { label: "kit/health-checks" },
  ]);
});
