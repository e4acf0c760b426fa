import { expect, test, vi } from "vitest";
import { navigation } from "../../shared/navigation.svelte";
import { toasts } from "../../shared/toasts.svelte";
import { fakeBackend } from "../../testing/backend";
import { aFailure, givenLibrary } from "../../testing/fixtures";
import { checkForUpdates, stageDropped, stageSource } from "./actions";
import { selectDialog } from "./dialogs";
import { fetching } from "./fetching.svelte";
import { review } from "./review.svelte";
import { shortSource } from "./words";

test("a fetch that is cancelled gives null, whatever its message, and any other failure is thrown", async () => {
  expect(await fetching.track(() => Promise.reject(aFailure("E014", "abgebrochen")))).toBeNull();
  await expect(fetching.track(() => Promise.reject(aFailure("E001", "cancelled")))).rejects.toMatchObject({
    code: "E001",
  });
  expect(fetching.status).toBeNull();
});

test("the end of an earlier fetch does not hide the progress of a later one", async () => {
  let finish: (value: null) => void = () => undefined;
  const earlier = fetching.track(() => Promise.resolve(null));
  const latest = fetching.track(() => new Promise<null>((resolve) => (finish = resolve)));
  await earlier;
  expect(fetching.status).not.toBeNull();
  finish(null);
  await latest;
  expect(fetching.status).toBeNull();
});

test("a source with several plugins asks which to take", async () => {
  fakeBackend({ stage: { decision: "select", source: "shop", offers: [] } });
  await stageSource({ source: "shop" });
  expect([selectDialog.isOpen, navigation.screen]).toEqual([true, "library"]);
});

test("one dropped file that fails does not stop the others", async () => {
  fakeBackend({
    stage: vi.fn().mockRejectedValueOnce(aFailure("E001")).mockResolvedValue({ stage: "good" }),
  });
  await stageDropped(["bad.zip", "good.zip"]);
  expect([navigation.screen, review.stage, toasts.shown[0]?.tone]).toEqual(["review", "good", "error"]);
});

test("the review screen goes round the stages, and leads back to where the user was", () => {
  givenLibrary([], { stages: ["a", "b"] });
  navigation.screen = "discover";
  const visited = [1, 2, 3].map(() => {
    review.showNext();
    return review.stage;
  });
  review.leave();
  expect([visited, navigation.screen]).toEqual([["a", "b", "a"], "discover"]);
});

test.each([
  [{ status: "current", error: null }, "Everything is up to date"],
  [{ status: "update_available", error: null }, "1 update available"],
  [{ status: "could_not_check", error: aFailure("E001") }, "1 source could not be checked"],
])("the result of a check for updates is summed up (%#)", async (check, text) => {
  fakeBackend({ outdated: [{ id: "kit", ...check }] });
  await checkForUpdates([]);
  expect(toasts.shown).toMatchObject([{ text }]);
});

test("a source's address loses only https and github.com", () => {
  expect(
    ["https://github.com/a/b", "https://example.com/a", "http://example.com/a"].map((source) =>
      shortSource(source),
    ),
  ).toEqual(["a/b", "example.com/a", "http://example.com/a"]);
});

test("a review that ends late leaves the user on the screen they went to", () => {
  navigation.screen = "discover";
  review.show("s1");
  navigation.screen = "agents";
  review.leave();
  expect(navigation.screen).toBe("agents");
});
