import { expect, test } from "vitest";
import { indexOf } from "../../shared/library-index";
import { idsBetween, rowsOf } from "./rows";

const bundle = (id, more = {}) => ({ id, title: id, enabled: true, needs: [], ...more });
const skill = (id, more = {}) => ({
  id,
  bundle: id.split("/")[0],
  name: id,
  enabled: true,
  status: "ready",
  needs: [],
  ...more,
});
const index = indexOf(
  {
    bundles: [bundle("career"), bundle("empty"), bundle("kit"), bundle("solo")],
    skills: [
      skill("career/cv", { description: "Tailors a Résumé" }),
      skill("career/letter", { enabled: false }),
      skill("kit/new", { status: "draft" }),
      skill("solo"),
    ],
    problems: [],
  },
  [{ conflicts: [{ skill: "career/cv" }] }],
);
const rows = (narrowing) =>
  rowsOf(index, { bundle: null, query: "", filter: "all", collapsed: new Set(), ...narrowing });
const ids = (narrowing) => rows(narrowing).map((row) => row.id);

test("every bundle has a row, and one that is a single skill has only that", () => {
  expect(ids({})).toEqual(["career", "career/cv", "career/letter", "empty", "kit", "kit/new", "solo"]);
  expect(index.count).toBe(3);
});

test("a search needs every word, and opens collapsed bundles", () => {
  expect(ids({ query: "résumé CAREER", collapsed: new Set(["career"]) })).toEqual(["career", "career/cv"]);
});

test("filters keep the bundle above what they find", () => {
  expect(ids({ filter: "off" })).toEqual(["career", "career/letter"]);
  expect(ids({ filter: "attention" })).toEqual(["career", "career/cv", "kit", "kit/new"]);
});

test("a range that starts on a skill leaves bundles out", () => {
  expect(idsBetween(rows({}), "kit/new", "career/letter")).toEqual(["kit/new", "career/letter"]);
});
