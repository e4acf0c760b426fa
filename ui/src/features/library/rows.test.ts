import { expect, test } from "vitest";
import { indexOf } from "../../shared/library-index";
import { aBundle, anAgent, aSkill } from "../../testing/fixtures";
import { idsBetween, type ListOptions, rowsOf } from "./rows";

const index = indexOf(
  {
    bundles: [aBundle("career"), aBundle("empty"), aBundle("kit", { tags: ["work"] }), aBundle("solo")],
    skills: [
      aSkill("career/cv", { description: "Tailors a Résumé", tags: ["work"] }),
      aSkill("career/letter", { enabled: false }),
      aSkill("kit/new", { status: "draft" }),
      aSkill("solo"),
    ],
    parts: [],
    problems: [],
  },
  [anAgent("codex", { conflicts: [{ skill: "career/cv", path: "", message: "", failed: false }] })],
);
const rows = (options: Partial<ListOptions>) =>
  rowsOf(index, {
    bundle: null,
    query: "",
    filter: "all",
    kind: null,
    tag: null,
    order: "name",
    collapsed: new Set(),
    tallies: new Map(),
    ...options,
  });
const ids = (options: Partial<ListOptions>) => rows(options).map((row) => row.id);

test("every bundle has a row, and one that is a single skill has only that", () => {
  expect(ids({})).toEqual(["career", "career/cv", "career/letter", "empty", "kit", "kit/new", "solo"]);
  expect(index.count).toBe(3);
});

test("a search needs every word, and finds what is in collapsed bundles", () => {
  expect(ids({ query: "résumé CAREER", collapsed: new Set(["career"]) })).toEqual(["career/cv"]);
});

test("filters keep the bundle above what they find", () => {
  expect(ids({ filter: "off" })).toEqual(["career", "career/letter"]);
  expect(ids({ filter: "attention" })).toEqual(["career", "career/cv", "kit", "kit/new"]);
});

test("a range that starts on a skill leaves bundles out", () => {
  expect(idsBetween(rows({}), "kit/new", "career/letter")).toEqual(["kit/new", "career/letter"]);
});

test("a range that starts on a bundle takes every row, and one with no start takes only its end", () => {
  expect(idsBetween(rows({}), "empty", "kit/new")).toEqual(["empty", "kit", "kit/new"]);
  expect(idsBetween(rows({}), undefined, "solo")).toEqual(["solo"]);
});

test("a collapsed bundle keeps its row, and the list can be narrowed to one bundle", () => {
  expect(ids({ bundle: "career", collapsed: new Set(["career"]) })).toEqual(["career"]);
});

const tallies = new Map(
  Object.entries({ "career/cv": 0, "career/letter": 0, "kit/new": null, solo: 7 }).map(([id, uses]) => [
    id,
    { uses, lastUsed: null },
  ]),
);

test("a tag gives what has it, and all of a bundle that has it", () => {
  expect(ids({ tag: "work" })).toEqual(["career", "career/cv", "kit", "kit/new"]);
});

test("only what is enabled and known to have no use is unused", () => {
  expect(ids({ filter: "unused", tallies })).toEqual(["career", "career/cv"]);
  expect(ids({ filter: "unused" })).toEqual([]);
});

test("an order by use has no bundles, and puts what is not known last", () => {
  expect(ids({ order: "most_used", tallies })).toEqual(["solo", "career/cv", "career/letter", "kit/new"]);
  expect(ids({ order: "least_used", tallies })).toEqual(["career/cv", "career/letter", "solo", "kit/new"]);
});
