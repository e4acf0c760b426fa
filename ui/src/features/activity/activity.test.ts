import { render, waitFor } from "@testing-library/svelte";
import { expect, test } from "vitest";
import { dialogs } from "../../shared/dialogs.svelte";
import { toasts } from "../../shared/toasts.svelte";
import { fakeBackend, sentChanges } from "../../testing/backend";
import { anEvent, aSkill, givenLibrary } from "../../testing/fixtures";
import { button, fill, press, textOf } from "../../testing/page";
import { openWizard } from "./actions";
import ActivityScreen from "./ActivityScreen.svelte";
import { bundleWizard, removalWizard, skillWizard } from "./dialogs";
import SkillWizard from "./SkillWizard.svelte";

test("each kind of event opens its own wizard", () => {
  givenLibrary(["kit/a"]);
  for (const [event, wizard] of [
    [anEvent("skill_added", "kit/a"), skillWizard],
    [anEvent("bundle_added", "kit"), bundleWizard],
    [anEvent("bundle_removed", "old"), removalWizard],
  ] as const) {
    openWizard(event);
    expect(wizard.isOpen, event.type).toBe(true);
  }
});

test("an event about a skill that has since gone is acknowledged without a wizard", async () => {
  givenLibrary([]);
  openWizard(anEvent("skill_added", "kit/a"));
  expect([dialogs.current, toasts.shown[0]?.text]).toEqual([null, "kit/a is no longer in the library"]);
  await waitFor(() =>
    expect(sentChanges()).toMatchObject([{ kind: "acknowledge", events: ["event-kit/a"] }]),
  );
});

test("a reminder is hidden while the event that caused it is still listed", async () => {
  fakeBackend({ history: [] });
  const todos = [{ kind: "skill_removed", id: "old/a", path: "marker", message: "was removed" } as const];
  givenLibrary([], { todos, events: [anEvent("bundle_removed", "old")] });
  render(ActivityScreen);
  expect(textOf()).not.toContain("was removed");
  givenLibrary([], { todos });
  await press("Clean Up");
  await waitFor(() => expect(sentChanges()).toMatchObject([{ kind: "clean_up", ids: ["old/a"] }]));
});

test("Quick Setup of a draft needs a description, and acknowledges only its own event", async () => {
  givenLibrary([aSkill("kit/new", { status: "draft" })], {
    events: [anEvent("skill_added", "kit/new"), anEvent("skill_added", "kit/other")],
  });
  render(SkillWizard, { id: "kit/new" });
  expect((await button("Quick Setup")).disabled).toBe(true);
  await fill(/^Description/, "Does things.");
  await press("Quick Setup");
  await waitFor(() =>
    expect(sentChanges()).toMatchObject([
      { kind: "set_up", description: "Does things." },
      { kind: "acknowledge", events: ["event-kit/new"] },
    ]),
  );
});
