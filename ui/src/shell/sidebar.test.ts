import { render, screen } from "@testing-library/svelte";
import { expect, test } from "vitest";
import type { Bundle, Provenance } from "../api";
import { skillList } from "../features/library/list.svelte";
import { library } from "../shared/library.svelte";
import { aBundle, aView } from "../testing/fixtures";
import { press, textOf } from "../testing/page";
import { groupBySource } from "./bundle-groups";
import SidebarBundles from "./SidebarBundles.svelte";

const from = (location: string, id: string): Bundle =>
  aBundle(id, { provenance: { source: { location } } as Provenance });
const BUNDLES = [
  from("https://github.com/acme/shop", "a"),
  from("/home/me/bazaar", "b"),
  from("https://github.com/acme/shop", "c"),
  from("/home/me/bazaar", "d"),
  aBundle("mine"),
  from("npm:single", "single"),
];
const entries = () => screen.getAllByRole("button").map((button) => textOf(button));

test("a source with several bundles is one folded entry, which opens", async () => {
  const view = aView([]);
  view.overview?.inventory.bundles.push(...BUNDLES);
  library.view = view;
  render(SidebarBundles, { shownBundle: null });
  expect(entries()).toEqual(["mine", "single", "acme/shop 2", "bazaar 2"]);
  await press(/^acme\/shop/);
  expect(entries()).toEqual(["mine", "single", "acme/shop 2", "a", "c", "bazaar 2"]);
  await press("c");
  expect(skillList.bundle).toBe("c");
});

test("bundles without a source are folded only when there are many", () => {
  const labels = (length: number) =>
    groupBySource(Array.from({ length }, (_, at) => aBundle(`b${at}`))).map((group) => group.label);
  expect([labels(12), labels(13)]).toEqual([[null], [null, "Without a source"]]);
});
