import { render, screen, waitFor } from "@testing-library/svelte";
import { expect, test, vi } from "vitest";
import { dialogs } from "../../shared/dialogs.svelte";
import { library } from "../../shared/library.svelte";
import { fakeBackend, sentChanges } from "../../testing/backend";
import { aFailure, anArchiveEntry, anImpact, aReport, givenLibrary } from "../../testing/fixtures";
import { press, textOf } from "../../testing/page";
import ArchiveScreen from "./ArchiveScreen.svelte";
import { deleteDialog, laterWorkDialog } from "./dialogs";
import LaterWorkDialog from "./LaterWorkDialog.svelte";

test.each([
  ["kit", "Swap in", "rollback"],
  ["gone", "Restore", "restore"],
])("an old version of %s offers %s", async (item, caption, kind) => {
  givenLibrary(["kit/a"]);
  fakeBackend({ archive: [anArchiveEntry(item, { replaced: true })] });
  render(ArchiveScreen);
  await press(caption);
  await waitFor(() => expect(sentChanges()).toMatchObject([{ kind, id: `entry-${item}` }]));
});

test("emptying the archive asks about every entry before it deletes any", async () => {
  const entries = [anArchiveEntry("kit/a"), anArchiveEntry("kit/b")];
  fakeBackend({ archive: entries });
  render(ArchiveScreen);
  await press("Empty the archive…");
  expect([deleteDialog.isOpen, dialogs.current?.props, sentChanges()]).toEqual([true, { entries }, []]);
});

test("the screen shows an error, and reads the archive again when the disk changes", async () => {
  fakeBackend({ archive: vi.fn().mockRejectedValueOnce(aFailure("E001")).mockResolvedValue([]) });
  render(ArchiveScreen);
  await screen.findByRole("alert");
  library.markChanged();
  await screen.findByText("The archive is empty");
  expect(screen.queryByRole("alert")).toBeNull();
});

test("a version with the user's edits is marked", async () => {
  fakeBackend({ archive: [anArchiveEntry("plain"), anArchiveEntry("kit", { has_edits: true })] });
  render(ArchiveScreen);
  const rows = await screen.findAllByRole("listitem");
  expect(rows.map((row) => textOf(row).includes("has your edits"))).toEqual([false, true]);
});

test("work that would leave is asked about first", async () => {
  const reversals = [{ id: "kit", version: "1.0.0", skills: ["kit/own"], files: ["guide.md"] }];
  const question = { decision: "later_work", reversals, impact: anImpact() };
  givenLibrary(["kit/a"]);
  fakeBackend({
    archive: [anArchiveEntry("kit", { replaced: true })],
    change: vi.fn().mockResolvedValueOnce(question).mockResolvedValue(aReport()),
  });
  const archive = render(ArchiveScreen);
  await press("Swap in");
  await waitFor(() => expect(laterWorkDialog.isOpen).toBe(true));
  archive.unmount();

  render(LaterWorkDialog, {
    request: { kind: "rollback", id: "kit", leaving: null },
    reversals,
    impact: anImpact(),
  });
  expect(textOf(await screen.findByRole("dialog"))).toMatch(
    /Roll back kit to 1\.0\.0\?.*kit\/own.*kit\/guide\.md/,
  );
  await press("Roll back anyway");
  await waitFor(() => expect(sentChanges().map(({ mode }) => mode)).toEqual(["ask", "consent"]));
});
