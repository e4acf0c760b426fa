import { render, screen, waitFor } from "@testing-library/svelte";
import { expect, test } from "vitest";
import type { Importable } from "../../api";
import { callsOf, fakeBackend, sentChanges } from "../../testing/backend";
import { button, press, toggle } from "../../testing/page";
import ImportDialog from "./ImportDialog.svelte";

const candidate = (id: string): Importable => ({
  id,
  name: id,
  description: null,
  paths: [`/skills/${id}`],
  stays: null,
  origin: null,
  merges: false,
});

test("a skill that is unticked is not imported, and is not offered again", async () => {
  fakeBackend({
    import_candidates: { skills: [candidate("wanted"), candidate("other")], managed: [] },
    dismiss_importable: null,
  });
  render(ImportDialog);
  await toggle("checkbox", /^other/);
  await press("Import 1 skill");
  await waitFor(() => expect(callsOf("dismiss_importable")).toEqual([{ paths: ["/skills/other"] }]));
  expect(sentChanges()).toMatchObject([{ kind: "import", ids: ["wanted"] }]);
});

test("with nothing to import, the button is disabled", async () => {
  fakeBackend({ import_candidates: { skills: [], managed: [] } });
  render(ImportDialog);
  await screen.findByText("Your agents' folders have no skills to import.");
  expect((await button("Import 0 skills")).disabled).toBe(true);
});
