import { fireEvent, render, screen, waitFor } from "@testing-library/svelte";
import { expect, test } from "vitest";
import type { Project } from "../../api";
import { dialogs } from "../../shared/dialogs.svelte";
import { navigation } from "../../shared/navigation.svelte";
import { toasts } from "../../shared/toasts.svelte";
import { fakeBackend, sentChanges } from "../../testing/backend";
import { aFailure, anAgent, aPart, givenLibrary } from "../../testing/fixtures";
import { fill, press, textOf, toggle } from "../../testing/page";
import { review } from "../install/review.svelte";
import { addProject, sync } from "./actions";
import { confirmSourcesDialog, vendorDialog } from "./dialogs";
import LockNotices from "./LockNotices.svelte";
import NewAdeptDialog from "./NewAdeptDialog.svelte";
import { projectsPage } from "./page.svelte";
import SkillPicker from "./SkillPicker.svelte";
import VendorDialog from "./VendorDialog.svelte";

test("a project that is added is opened by the path that the backend gives it", async () => {
  fakeBackend({ project: { path: "/home/me/app" } });
  await addProject("~/app");
  expect([navigation.screen, projectsPage.folder]).toEqual(["projects", "/home/me/app"]);
});

test("a sync asks before it fetches from a new source", async () => {
  fakeBackend({ stage_sync: { decision: "sources", sources: ["a/b"] } });
  await sync("/app", false);
  expect([confirmSourcesDialog.isOpen, dialogs.current?.props]).toEqual([
    true,
    { folder: "/app", sources: ["a/b"] },
  ]);
});

test("a sync that fetches only a part reports the failures and reviews that part", async () => {
  fakeBackend({
    stage_sync: {
      stage: { stage: "s1" },
      failures: [{ name: "kit", error: aFailure("E001", "it is gone") }],
      notes: [],
    },
  });
  await sync("/app", true);
  expect(toasts.shown).toMatchObject([{ tone: "error", details: ["kit: it is gone."] }]);
  expect([navigation.screen, review.stage]).toEqual(["review", "s1"]);
});

test("a skill counts as used if its bundle is, and a bundle if all its skills are", async () => {
  givenLibrary(["whole/x-a", "each-x/b", "part-x/c", "part-x/d"]);
  fakeBackend({ suggest: { suggestions: [], detected: [], problems: [] } });
  const project = { path: "/app", folders: [], items: [{ used: ["whole", "each-x/b", "part-x/c"] }] };
  render(SkillPicker, { project: project as unknown as Project });
  await fill("Find a skill, part or bundle to use", "x");
  const used = screen
    .getAllByRole("switch", { checked: true })
    .map((each) => each.getAttribute("aria-label"));
  expect(used).toEqual(["each-x", "whole/x-a", "each-x/b", "part-x/c"]);
});

test("a part can be chosen by itself, and its bundle is not in use while it is left out", async () => {
  givenLibrary(["kit/pdf", aPart("kit/commands/ship", "command")]);
  fakeBackend({ suggest: { suggestions: [], detected: [], problems: [] } });
  const project = { path: "/app", folders: [], items: [{ used: ["kit/pdf"] }] };
  render(SkillPicker, { project: project as unknown as Project });
  await fill("Find a skill, part or bundle to use", "kit");
  expect(screen.getByRole("switch", { checked: true }).getAttribute("aria-label")).toBe("kit/pdf");
  await toggle("switch", "kit/commands/ship");
  await waitFor(() =>
    expect(sentChanges()).toMatchObject([{ kind: "use_in_project", ids: ["kit/commands/ship"] }]),
  );
});

function renderNotices(items: Partial<Project["items"][number]>[]): void {
  const project = { path: "/app", errors: [], conflicts: [], notes: [], items };
  render(LockNotices, { project: project as unknown as Project });
}

test("a skill without a source is offered as a copy", async () => {
  givenLibrary(["own/notes"]);
  renderNotices([{ id: "own/notes", state: "local", used: ["own/notes"] }]);
  expect(screen.queryByRole("button", { name: "Record the source" })).toBeNull();
  await press("Copy into the project…");
  expect([vendorDialog.isOpen, dialogs.current?.props]).toEqual([
    true,
    { folder: "/app", ids: ["own/notes"] },
  ]);
});

test("a disabled skill gets a button in place of the command", async () => {
  givenLibrary(["kit/a"]);
  fakeBackend({ stage_sync: { stage: null, failures: [], notes: ["kit/a is now on"] } });
  renderNotices([
    { id: "kit", state: "disabled", used: ["kit/a"], message: "it is off; run `skillkeep sync`" },
  ]);
  expect(textOf()).toBe("It is off. Switch on");
  await press("Switch on");
  await waitFor(() => expect(toasts.shown).toHaveLength(1));
});

test("a copy can be made for an agent that is not connected", async () => {
  givenLibrary(["own/notes"], { agents: [anAgent("mine"), anAgent("theirs", { connected: false })] });
  fakeBackend({});
  render(VendorDialog, { folder: "/app", ids: ["own/notes"] });
  await fireEvent.change(await screen.findByRole("combobox"), { target: { value: "theirs" } });
  await press("Copy");
  await waitFor(() =>
    expect(sentChanges().at(-1)).toMatchObject({
      kind: "vendor_in_project",
      ids: ["own/notes"],
      agents: ["theirs"],
    }),
  );
});

test("a new adept is asked which files it covers", async () => {
  fakeBackend({});
  render(NewAdeptDialog, { folder: "/app" });
  await fill("Name", "billing");
  await fill(/Which files/, "src/**");
  await press("Create");
  await waitFor(() => expect(sentChanges()).toMatchObject([{ slug: "billing", covers: "src/**" }]));
});
