import { render, waitFor } from "@testing-library/svelte";
import { expect, test } from "vitest";
import { review } from "../features/install/review.svelte";
import { skillList } from "../features/library/list.svelte";
import { navigation } from "../shared/navigation.svelte";
import { givenLibrary } from "../testing/fixtures";
import { press, textOf } from "../testing/page";
import { paletteResults } from "./palette";
import { allActions, allScreens } from "./registry";
import { PALETTE_KEY } from "./shortcuts";
import Sidebar from "./Sidebar.svelte";

test.each(allScreens().filter(([id]) => id !== "library"))("the screen %s loads", async (_, { content }) => {
  await waitFor(() => expect(content?.component).toBeTypeOf("function"));
});

test("no two actions have the same shortcut, and none takes the palette's", () => {
  const keys = [PALETTE_KEY, ...allActions().flatMap((action) => action.shortcut ?? [])];
  expect(keys).toEqual([...new Set(keys)]);
});

test.each(allScreens().filter(([, entry]) => !entry.isTemporary))(
  "the sidebar and the palette both lead to %s",
  async (id, { label }) => {
    givenLibrary([]);
    render(Sidebar);
    navigation.screen = "review";
    await press(label);
    expect(navigation.screen).toBe(id);

    navigation.screen = "review";
    paletteResults(`go to ${label}`)[0]?.run();
    expect(navigation.screen).toBe(id);
  },
);

test("the review screen is listed only while a stage waits, and never in the palette", async () => {
  givenLibrary([]);
  render(Sidebar);
  expect(textOf()).not.toContain("To review");
  givenLibrary([], { stages: ["first", "second"] });
  await press(/^To review\s*2/);
  expect([navigation.screen, review.stage]).toEqual(["review", "first"]);
  expect(paletteResults("review")).toEqual([]);
});

test("the sidebar's Library shows every bundle again", async () => {
  givenLibrary(["kit/a"]);
  skillList.show("kit");
  render(Sidebar);
  await press(/^Library/);
  expect(skillList.bundle).toBeNull();
});
