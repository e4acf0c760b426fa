import { fireEvent, render, screen } from "@testing-library/svelte";
import { expect, test, vi } from "vitest";
import type { Offer } from "../../api";
import { fakeBackend } from "../../testing/backend";
import { press, toggle } from "../../testing/page";
import { stageSource } from "./actions";
import SelectDialog from "./SelectDialog.svelte";

vi.mock("./actions", () => ({ stageSource: vi.fn() }));

const KIT: Offer = {
  name: "kit",
  description: null,
  version: null,
  skills: [
    { name: "reviewing", description: null },
    { name: "other", description: null },
  ],
  parts: [
    { id: "commands/review", kind: "command", name: "review", description: null, alone: true },
    { id: "servers/reviewer", kind: "server", name: "reviewer", description: null, alone: false },
  ],
  remote: false,
  refusal: null,
};

test("a search finds skills and parts, which can be chosen without the rest of their plugin", async () => {
  fakeBackend({ cancel_fetch: null });
  render(SelectDialog, {
    request: { source: "shop" },
    offers: [KIT, { ...KIT, name: "bare", skills: [], parts: [] }],
  });
  await fireEvent.input(await screen.findByLabelText("Search the source"), { target: { value: "review" } });
  expect(screen.getAllByRole("checkbox")).toHaveLength(4);
  await toggle("checkbox", "Only the command review of kit");
  await toggle("checkbox", "Only the skill reviewing of kit");
  await press("Review 2");
  expect(stageSource).toHaveBeenCalledWith({
    source: "shop",
    select: ["kit/commands/review", "kit/reviewing"],
  });
});
