import { expect, test } from "vitest";
import { indexOf } from "../../shared/library-index";
import { aBundle, anAgent, aSkill } from "../../testing/fixtures";
import { idsBetween, type ListOptions, rowsOf } from "./rows";

const index = indexOf(
  {
    bundles: [aBundle("career"), aBundle("empty"), aBundle("kit"), aBundle("solo")],
    skills: [
      aSkill("career/cv", { description: "Tailors a Résumé" }),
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
  rowsOf(index, { bundle: null, query: "", filter: "all", kind: null, collapsed: new Set(), ...options });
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
