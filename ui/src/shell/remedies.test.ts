import { render, screen, waitFor } from "@testing-library/svelte";
import { expect, test } from "vitest";
import { approveDialog } from "../features/agents/dialogs";
import { review } from "../features/install/review.svelte";
import Message from "../parts/Message.svelte";
import Notice from "../parts/Notice.svelte";
import { remediesIn } from "../shared/hints";
import { navigation } from "../shared/navigation.svelte";
import { toasts } from "../shared/toasts.svelte";
import { callsOf, fakeBackend } from "../testing/backend";
import { aFailure, givenLibrary } from "../testing/fixtures";
import { press, textOf } from "../testing/page";
import Toasts from "./Toasts.svelte";

test("a notice offers the command that it names as a button", async () => {
  givenLibrary(["my kit/a"]);
  fakeBackend({ stage_repair: { stage: "s1" } });
  render(Notice, { text: "You have edited it; run `skillkeep repair 'my kit'` to get it back." });
  expect(textOf()).toBe("You have edited it. Repair…");
  await press("Repair…");
  await waitFor(() => expect([navigation.screen, review.stage]).toEqual(["review", "s1"]));
  expect(callsOf("stage_repair")).toEqual([{ id: "my kit" }]);
});

test("so does the toast of a failure", async () => {
  givenLibrary(["kit/a"], { unapproved: ["kit"] });
  render(Toasts);
  toasts.fail({ ...aFailure("E004", "it has hooks"), help: "run `skillkeep approve kit` to approve them" });
  await waitFor(() => expect(textOf()).toBe("It has hooks. Review…"));
  await press("Review…");
  expect([approveDialog.isOpen, toasts.shown]).toEqual([true, []]);
});

test("there is no button for what does not apply, or for the screen that is shown", () => {
  givenLibrary(["kit/a"]);
  navigation.screen = "archive";
  const text = "`skillkeep approve kit` `skillkeep repair gone` `skillkeep archive` `skillkeep constructor`";
  expect(remediesIn(text)).toEqual([]);
});

test("the evidence of a risk is shown whole, and gets no button", () => {
  const text = "It says so; run `skillkeep history` with --yes";
  render(Message, { text, isVerbatim: true });
  expect([textOf(), screen.queryByRole("button")]).toEqual([text.replaceAll("`", ""), null]);
});
