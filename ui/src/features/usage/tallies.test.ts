import { expect, test } from "vitest";
import type { ItemUsage } from "../../api";
import { talliesOf } from "./tallies";

test("a bundle is unused only if all that is in it is known to be", () => {
  const uses = { "a/x": 0, "a/y": 0, "b/x": 0, "b/y": null, "c/x": null, "c/y": 2, c: 1 };
  const items = Object.entries(uses).map(([id, own]) => ({ id, uses: own, last_used: null }) as ItemUsage);
  const tallies = talliesOf(items);
  expect(["a", "b", "c", "b/x"].map((id) => tallies.get(id)?.uses)).toEqual([0, null, 3, 0]);
});
