import { render, screen, waitFor } from "@testing-library/svelte";
import { expect, test, vi } from "vitest";
import { skillWizard } from "../features/activity/dialogs";
import { deleteDialog } from "../features/archive/dialogs";
import { newBundleDialog } from "../features/library/dialogs";
import { flip } from "../shared/changes";
import { dialogs } from "../shared/dialogs.svelte";
import { fakeBackend, sentChanges } from "../testing/backend";
import { aFailure, anArchiveEntry, anImpact, aReport } from "../testing/fixtures";
import { fill, press, textOf } from "../testing/page";
import DialogHost from "./DialogHost.svelte";

test("a dialog is shown with its props, and closes once its action has worked", async () => {
  render(DialogHost);
  deleteDialog.open({ entries: [anArchiveEntry("kit/a")] });
  await screen.findByText("Delete kit/a for good?");
  await press("Delete for good");
  await waitFor(() => expect(dialogs.current).toBeNull());
  expect(sentChanges()).toEqual([{ kind: "delete_archived", ids: ["entry-kit/a"], mode: "consent" }]);
});

test("a dialog whose action fails stays open and shows the error until the user types", async () => {
  fakeBackend({ change: () => Promise.reject(aFailure("E004", "that name is taken")) });
  render(DialogHost);
  newBundleDialog.open();
  await fill("Name", "kit");
  await press("Create");
  expect(textOf(await screen.findByRole("alert"))).toBe("That name is taken. Try again.");
  await fill("Name", "kit-2");
  expect([screen.queryByRole("alert"), newBundleDialog.isOpen]).toEqual([null, true]);
});

test("a change that would break other skills is asked about, and then sent with consent", async () => {
  const decision = {
    decision: "dependents",
    dependents: ["kit/user"],
    impact: anImpact({ required: ["kit/user"] }),
  };
  fakeBackend({ change: vi.fn().mockReturnValueOnce(decision).mockReturnValue(aReport()) });
  render(DialogHost);
  await flip(["kit/base"], false);
  expect(textOf(await screen.findByRole("list", { name: "Affected skills" }))).toBe("kit/user required");
  await press("Disable anyway");
  await waitFor(() =>
    expect(sentChanges().map(({ kind, mode }) => [kind, mode])).toEqual([
      ["disable", "ask"],
      ["disable", "consent"],
    ]),
  );
});

test("a draft that needs a description opens its wizard", async () => {
  fakeBackend({ change: { decision: "description", id: "kit/new" } });
  await flip(["kit/new"], true);
  expect([skillWizard.isOpen, dialogs.current?.props]).toEqual([true, { id: "kit/new" }]);
});
