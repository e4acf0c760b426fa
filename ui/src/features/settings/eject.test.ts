import { render, screen, waitFor } from "@testing-library/svelte";
import { expect, test } from "vitest";
import { fakeBackend, sentChanges } from "../../testing/backend";
import { aReport } from "../../testing/fixtures";
import { press } from "../../testing/page";
import EjectDialog from "./EjectDialog.svelte";

test("what an eject leaves out is shown before every agent is ejected", async () => {
  fakeBackend({ change: aReport({ notes: ["the hooks of kit are left out"] }) });
  render(EjectDialog);
  await screen.findByText("The hooks of kit are left out.");
  expect(sentChanges()).toEqual([{ kind: "eject", agents: [], mode: "preview" }]);
  await press("Eject");
  await waitFor(() => expect(sentChanges()).toContainEqual({ kind: "eject", agents: [], mode: "ask" }));
});
