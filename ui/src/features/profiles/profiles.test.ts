import { fireEvent, render, screen, waitFor } from "@testing-library/svelte";
import { expect, onTestFinished, test } from "vitest";
import { actOnce } from "../../shell/once";
import { fakeBackend, sentChanges } from "../../testing/backend";
import { aFailure, anImpact, aProfile, aReport, givenLibrary } from "../../testing/fixtures";
import { button, fill, press, textOf } from "../../testing/page";
import ApplyProfileDialog from "./ApplyProfileDialog.svelte";
import ProfilesDialog from "./ProfilesDialog.svelte";

test("saving under a name that is taken says that it replaces the profile", async () => {
  givenLibrary([], { profiles: [aProfile("work")] });
  render(ProfilesDialog);
  await fill(/^Save the current switches/, " Work ");
  await press("Replace");
  await waitFor(() => expect(sentChanges()).toMatchObject([{ kind: "save_profile", name: "Work" }]));
});

test("a double click deletes one profile, and the dialog offers to undo that", async () => {
  givenLibrary([], { profiles: [aProfile("Client A"), aProfile("Client B")] });
  fakeBackend({ change: aReport({ summary: "Deleted the profile Client A", operation: "op-1" }) });
  onTestFinished(actOnce());
  render(ProfilesDialog);
  await fireEvent.click(await button("Delete Client A"), { detail: 1 });
  await button("Undo");
  await fireEvent.click(await button("Delete Client B"), { detail: 2 });
  expect(textOf(screen.getByRole("note"))).toBe("Deleted the profile Client A. Undo");
  await press("Undo");
  await waitFor(() => expect(screen.queryByRole("note")).toBeNull());
  expect(sentChanges()).toMatchObject([
    { kind: "delete_profile", name: "Client A" },
    { kind: "undo", operation: "op-1" },
  ]);
});

test("a profile that is active or unreadable cannot be applied", async () => {
  givenLibrary([], {
    profiles: [
      aProfile("now", { active: true }),
      aProfile("broken", { error: aFailure("E005") }),
      aProfile("work"),
    ],
  });
  render(ProfilesDialog);
  const buttons = await screen.findAllByRole("button", { name: /^Apply/ });
  expect(buttons.map((each) => each.getAttribute("aria-label"))).toEqual(["Apply work"]);
});

test("the preview names what is switched off and what would break, but not mere mentions", async () => {
  givenLibrary([], { profiles: [aProfile("work", { disables: ["kit/base"] })] });
  fakeBackend({ change: aReport({ impact: anImpact({ required: ["kit/user"], mentions: ["kit/fan"] }) }) });
  render(ApplyProfileDialog, { name: "work" });
  expect(textOf(await screen.findByRole("list", { name: "Affected skills" }))).toBe("kit/user required");
  expect(textOf(screen.getByRole("list", { name: "Switched off" }))).toBe("kit/base");
  expect(sentChanges().map(({ mode }) => mode)).toEqual(["preview"]);
});
