import { render, screen, waitFor } from "@testing-library/svelte";
import { expect, test, vi } from "vitest";
import { dialogs } from "../../shared/dialogs.svelte";
import { library } from "../../shared/library.svelte";
import { fakeBackend, sentChanges } from "../../testing/backend";
import { aFailure, anArchiveEntry, givenLibrary } from "../../testing/fixtures";
import { press } from "../../testing/page";
import ArchiveScreen from "./ArchiveScreen.svelte";
import { deleteDialog } from "./dialogs";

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
