import { render, waitFor } from "@testing-library/svelte";
import { expect, test, vi } from "vitest";
import type { Settings } from "../../api";
import { toasts } from "../../shared/toasts.svelte";
import { callsOf, fakeBackend } from "../../testing/backend";
import { aFailure } from "../../testing/fixtures";
import { fill, press, textOf } from "../../testing/page";
import SettingsScreen from "./SettingsScreen.svelte";

const settings: Settings = {
  editor: "code",
  editors_by_extension: { py: "idle" },
  detected_editors: [],
  start_at_login: false,
  check_updates: false,
  check_new_versions: null,
  search_directory: false,
  has_tray: true,
  version: "1.0.0",
};

test("an editor for an extension is saved beside the others, without the star and the dot", async () => {
  fakeBackend({ settings, set_editors: null });
  render(SettingsScreen);
  await fill("File extension", " *.MD ");
  await fill("Editor for that extension", "typora");
  await press("Add");
  expect(callsOf("set_editors")).toEqual([{ editor: "code", byExtension: { py: "idle", md: "typora" } }]);
});

test("a folder that is not a library becomes one only when the user agrees", async () => {
  fakeBackend({
    settings,
    pick_folder: "/notes",
    open_library: vi.fn().mockRejectedValueOnce(aFailure("E005")).mockResolvedValue(null),
  });
  render(SettingsScreen);
  await press("Open another…");
  await press("Make it one");
  expect(callsOf("open_library")).toEqual([
    { folder: "/notes", create: false },
    { folder: "/notes", create: true },
  ]);
});

test("any other failure to open a library is shown as an error", async () => {
  fakeBackend({ settings, pick_folder: "/notes", open_library: () => Promise.reject(aFailure("E001")) });
  render(SettingsScreen);
  await press("Open another…");
  await waitFor(() => expect(toasts.shown).toMatchObject([{ tone: "error" }]));
  expect(textOf()).not.toContain("Make it one");
});

test("only a build that has a release address offers to look for a new version", async () => {
  fakeBackend({ settings });
  const { unmount } = render(SettingsScreen);
  await waitFor(() => expect(textOf()).toContain("Skillkeep 1.0.0"));
  expect(textOf()).not.toContain("new version");
  unmount();

  fakeBackend({ settings: { ...settings, check_new_versions: false }, new_version: null });
  render(SettingsScreen);
  await press("Look for a new version");
  await waitFor(() => expect(textOf()).toContain("This is the latest version."));
});
