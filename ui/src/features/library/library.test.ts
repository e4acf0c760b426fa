import { render, waitFor } from "@testing-library/svelte";
import { expect, test } from "vitest";
import { navigation } from "../../shared/navigation.svelte";
import { fakeBackend, sentChanges } from "../../testing/backend";
import { aDisabledSkill, anEvent, anImpact, aReport, givenLibrary } from "../../testing/fixtures";
import { button, fill, press } from "../../testing/page";
import { selectionActions, uninstall } from "./actions";
import { impactDialog } from "./dialogs";
import { skillList } from "./list.svelte";
import MoveOrRenameDialog from "./MoveOrRenameDialog.svelte";
import NewSkillDialog from "./NewSkillDialog.svelte";
import { idAfterRename } from "./renames";

const selectionLabels = () => selectionActions().map((action) => action.label);

test("revealing a skill clears everything that would hide it", () => {
  Object.assign(skillList, { bundle: "other", query: "x", filter: "off" });
  skillList.collapsed.add("kit");
  navigation.screen = "health";
  skillList.reveal("kit/a");
  const { bundle, query, filter, selection, scrollTarget, collapsed } = skillList;
  expect([bundle, query, filter, selection, scrollTarget, collapsed.size]).toEqual([
    null,
    "",
    "all",
    ["kit/a"],
    "kit/a",
    0,
  ]);
  expect(navigation.screen).toBe("library");
});

test("revealing a skill keeps the list narrowed to its own bundle", () => {
  skillList.show("kit");
  skillList.reveal("kit/a");
  expect(skillList.bundle).toBe("kit");
});

test("an id follows the rename of its skill or its bundle", () => {
  givenLibrary(["kit/new", "tools/a", "tools/b"], {
    events: [
      anEvent("skill_renamed", "kit/new", { old_id: "kit/old" }),
      anEvent("skill_renamed", "tools", { old_id: "utils" }),
    ],
  });
  expect(["kit/old", "utils/a", "utils/gone", "tools/b"].map((id) => idAfterRename(id))).toEqual([
    "kit/new",
    "tools/a",
    "utils/gone",
    "tools/b",
  ]);
});

test("the actions on a selection are those that fit all of it", () => {
  givenLibrary(["kit/a", aDisabledSkill("kit/b")]);
  skillList.selection = ["kit/a", "kit/b", "kit/gone"];
  expect(selectionLabels()).toEqual([
    "Enable 2 selected",
    "Move 2 selected",
    "Make 2 selected manual-only",
    "Tag 2 selected",
    "Export 2 selected",
    "Uninstall 2 selected",
  ]);
  skillList.selection = ["kit"];
  expect(selectionLabels()).toEqual([
    "Disable kit",
    "Open kit in editor",
    "Rename kit",
    "Make kit manual-only",
    "Tag kit",
    "Export kit",
    "Uninstall kit",
  ]);
  navigation.screen = "health";
  expect(selectionLabels()).toEqual([]);
});

test("uninstalling goes ahead if no other skill is affected", async () => {
  await uninstall(["kit/a"]);
  expect(sentChanges().map(({ mode }) => mode)).toEqual(["preview", "ask"]);
});

test("uninstalling asks first if another skill so much as mentions it", async () => {
  fakeBackend({ change: aReport({ impact: anImpact({ mentions: ["kit/b"] }) }) });
  await uninstall(["kit/a"]);
  expect([impactDialog.isOpen, sentChanges().map(({ mode }) => mode)]).toEqual([true, ["preview"]]);
});

test("a new skill goes into the bundle on screen, and needs a description", async () => {
  givenLibrary(["kit/a"]);
  skillList.show("kit");
  render(NewSkillDialog);
  await fill("Name", " notes ");
  expect((await button("Create")).disabled).toBe(true);
  await fill(/^Description/, "Takes notes.");
  await press("Create");
  await waitFor(() => expect(skillList.selection).toEqual(["kit/notes"]));
  expect(sentChanges()).toMatchObject([
    { kind: "create_skill", id: "kit/notes", description: "Takes notes." },
  ]);
});

test("a rename carries consent once it has shown which skills would break", async () => {
  fakeBackend({ change: aReport({ impact: anImpact({ required: ["kit/user"] }) }) });
  render(MoveOrRenameDialog, { subject: { kind: "rename", id: "kit/base" } });
  await fill("New name", "core");
  await press("Rename anyway");
  await waitFor(() =>
    expect(sentChanges().at(-1)).toEqual({ kind: "rename", id: "kit/base", name: "core", mode: "consent" }),
  );
});
