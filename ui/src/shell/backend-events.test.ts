import { emit } from "@tauri-apps/api/event";
import { waitFor } from "@testing-library/svelte";
import { expect, test } from "vitest";
import type { View, ViewUpdate } from "../api";
import { applyProfileDialog } from "../features/profiles/dialogs";
import { dialogs } from "../shared/dialogs.svelte";
import { navigation } from "../shared/navigation.svelte";
import { toasts } from "../shared/toasts.svelte";
import { fakeBackend } from "../testing/backend";
import { anEvent, aSkill, aView, givenLibrary } from "../testing/fixtures";
import { connectToBackend } from "./backend-events";
import { runPendingAction, showAnnouncement } from "./pending-actions";

async function connect(view: View, answers: Record<string, unknown> = {}): Promise<void> {
  const update: ViewUpdate = { view, unchanged_skills: [0, 0], unchanged_parts: [0, 0] };
  fakeBackend({ view: update, take_pending_action: null, ...answers });
  window.firstView = Promise.resolve(update);
  await connectToBackend(() => undefined);
}

test("events that were raised before the window opened are announced", async () => {
  await connect(
    aView([], {
      events: [anEvent("skill_removed", "kit/a"), anEvent("skill_removed", "kit/b", { acknowledged: true })],
    }),
  );
  expect(toasts.shown).toMatchObject([{ text: "You have 1 change to review" }]);
  toasts.shown[0]?.actions?.[0]?.run();
  expect(navigation.screen).toBe("activity");
});

test("an action from the tray runs in place of that announcement", async () => {
  await connect(aView([], { events: [anEvent("skill_removed", "kit/a")] }), {
    take_pending_action: { kind: "profile", name: "work" },
  });
  expect([applyProfileDialog.isOpen, dialogs.current?.props, toasts.shown]).toEqual([
    true,
    { name: "work" },
    [],
  ]);
});

test("an announcement waits for the view that has its event", async () => {
  const first = aView([]);
  const event = anEvent("skill_added", "kit/new");
  const second = {
    ...aView([aSkill("kit/new", { status: "draft" })], { events: [event] }),
    revision: first.revision + 1,
  };
  let current = first;
  await connect(first, {
    view: () => ({ view: current, unchanged_skills: [0, 0], unchanged_parts: [0, 0] }),
  });
  current = second;
  await Promise.all([
    emit("view-changed"),
    emit("announcement", { text: "New skill", action: { kind: "event", id: event.id } }),
  ]);
  await waitFor(() => expect(toasts.shown).toMatchObject([{ actions: [{ label: "Set up" }] }]));
});

test("a notification about an event that has gone leads to Activity", () => {
  givenLibrary([]);
  runPendingAction({ kind: "event", id: "old" });
  expect([navigation.screen, dialogs.current]).toEqual(["activity", null]);
});

test("an announcement leaves once what it announced has been dealt with", () => {
  const event = anEvent("skill_added", "kit/a");
  givenLibrary(["kit/a"], { events: [event], unapproved: ["kit"] });
  showAnnouncement("New skill", { kind: "event", id: event.id });
  showAnnouncement("Needs approval", { kind: "approve", id: "kit" });
  toasts.dropOutdated();
  givenLibrary(["kit/a"], { events: [{ ...event, acknowledged: true }], unapproved: ["kit"] });
  toasts.dropOutdated();
  expect(toasts.shown).toMatchObject([{ text: "Needs approval" }]);
});
