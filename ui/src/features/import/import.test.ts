import { fireEvent, render, screen, waitFor } from "@testing-library/svelte";
import { expect, test } from "vitest";
import type { FileDifference, Importable, ImportablePart, ManagedPlugin, Namesake } from "../../api";
import { onDecision } from "../../shared/changes";
import { askForDecision } from "../../shell/decisions";
import { callsOf, fakeBackend, sentChanges } from "../../testing/backend";
import { button, press, textOf, toggle } from "../../testing/page";
import { review } from "../install/review.svelte";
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
    import_candidates: { skills: [candidate("wanted"), candidate("other")], parts: [], managed: [] },
    dismiss_importable: null,
  });
  render(ImportDialog);
  await toggle("checkbox", /^other/);
  await press("Import 1 skill");
  await waitFor(() => expect(callsOf("dismiss_importable")).toEqual([{ paths: ["/skills/other"] }]));
  expect(sentChanges()).toMatchObject([{ kind: "import", ids: ["wanted"] }]);
});

function givenClash(): void {
  const namesake = (id: string, differences: FileDifference[] = []): Namesake => ({
    id,
    in_library: id === "kit/pdf",
    paths: [],
    differences,
  });
  const mine = namesake("personal/pdf", [{ path: "SKILL.md", diff: "-Theirs.\n+Mine.\n" }]);
  fakeBackend({
    import_candidates: {
      skills: [candidate("personal/pdf"), candidate("other")],
      clashes: [{ name: "pdf", skills: [namesake("kit/pdf"), mine] }],
      parts: [],
      managed: [],
    },
    dismiss_importable: null,
  });
}

test("two skills of one name are shown with their difference, and the choice is sent", async () => {
  givenClash();
  render(ImportDialog);
  expect((await screen.findByRole<HTMLInputElement>("radio", { name: /^Both/ })).checked).toBe(true);
  expect(textOf()).toMatch(/SKILL.md, from kit\/pdf \(−\) to personal\/pdf \(\+\) -Theirs. ?\+Mine./);
  await fireEvent.click(screen.getByRole("radio", { name: /^Only personal/ }));
  await press("Import 2 skills");
  await waitFor(() => expect(sentChanges()).toMatchObject([{ kind: "import", preferred: ["personal/pdf"] }]));
});

test("unticking one of them takes the question and its answer away", async () => {
  givenClash();
  render(ImportDialog);
  await fireEvent.click(await screen.findByRole("radio", { name: /^Only kit/ }));
  await toggle("checkbox", /^personal/);
  expect(screen.queryByRole("radio")).toBeNull();
  await press("Import 1 skill");
  await waitFor(() => expect(sentChanges()).toMatchObject([{ ids: ["other"], preferred: [] }]));
});

test("with nothing to import, the button is disabled", async () => {
  fakeBackend({ import_candidates: { skills: [], parts: [], managed: [] } });
  render(ImportDialog);
  await screen.findByText("Your agents' folders have no skills to import.");
  expect((await button("Import 0 skills")).disabled).toBe(true);
});

const part = (id: string, fields: Partial<ImportablePart> = {}): ImportablePart => ({
  id,
  kind: "command",
  name: id,
  description: null,
  paths: [`/commands/${id}.md`],
  agents: ["claude-code"],
  merges: false,
  in_all: false,
  changes: [],
  notes: [],
  obstacle: null,
  ...fields,
});

test("only a part that comes back unchanged starts ticked, and one with an obstacle cannot be", async () => {
  const parts = [
    part("same", { in_all: true }),
    part("renamed", { changes: ["it would be called `/other`"] }),
    part("server", { kind: "server" }),
    part("stuck", { obstacle: "Cursor is not connected" }),
  ];
  fakeBackend({ import_candidates: { skills: [candidate("skill")], parts, managed: [] } });
  render(ImportDialog);
  await button("Import 1 skill and 1 part");
  expect(textOf()).toContain("it would be called `/other`");
  expect(screen.getByRole<HTMLInputElement>("checkbox", { name: /Cursor is not connected/ }).disabled).toBe(
    true,
  );
  await toggle("checkbox", /^server/);
  await press("Import 1 skill and 2 parts");
  await waitFor(() =>
    expect(sentChanges()).toMatchObject([{ kind: "import", ids: ["skill", "same", "server"] }]),
  );
});

const plugin = (name: string, fields: Partial<ManagedPlugin> = {}): ManagedPlugin => ({
  id: `codex:${name}@shop`,
  name,
  marketplace: "shop",
  version: "1.0.0",
  managed_by: "Codex",
  path: null,
  project: null,
  enabled: true,
  origin: "https://example.com/shop",
  taken_over_by: null,
  obstacle: null,
  notes: [],
  ...fields,
});

test("a plugin is taken over only if it is ticked, and its review is shown", async () => {
  const managed = [
    plugin("kit", { notes: ["its data stays"] }),
    plugin("other"),
    plugin("local", { obstacle: "it is installed only for a project" }),
    plugin("earlier", { taken_over_by: "earlier" }),
  ];
  fakeBackend({
    import_candidates: { skills: [], parts: [], managed },
    change: { decision: "review", stage: "stage-1" },
  });
  onDecision(askForDecision);
  render(ImportDialog);
  await toggle("checkbox", /^kit.*its data stays/);
  expect(screen.getByRole<HTMLInputElement>("checkbox", { name: /only for a project/ }).disabled).toBe(true);
  expect(textOf()).not.toContain("earlier");
  await press("Take over 1 plugin");
  await waitFor(() => expect(review.stage).toBe("stage-1"));
  expect(sentChanges()).toMatchObject([{ kind: "take_over", ids: ["codex:kit@shop"] }]);
});
