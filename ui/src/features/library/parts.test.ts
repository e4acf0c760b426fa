import { fireEvent, render, screen } from "@testing-library/svelte";
import { beforeEach, expect, test } from "vitest";
import KindFilter from "../../parts/KindFilter.svelte";
import { flip } from "../../shared/changes";
import { contentsOf } from "../../shared/library-index";
import { library } from "../../shared/library.svelte";
import { aPart, givenLibrary } from "../../testing/fixtures";
import { kindActions, selectionActions } from "./actions";
import { skillList } from "./list.svelte";
import { idsBetween, type ListOptions, rowsOf } from "./rows";

const rows = (options: Partial<ListOptions>) =>
  rowsOf(library.index, {
    bundle: null,
    query: "",
    filter: "all",
    kind: null,
    tag: null,
    order: "name",
    collapsed: new Set(),
    tallies: new Map(),
    ...options,
  });
const ids = (options: Partial<ListOptions>) => rows(options).map((row) => row.id);

beforeEach(() =>
  givenLibrary([
    "kit/pdf",
    aPart("kit/agents/reader", "subagent", { enabled: false, switched_off: true }),
    aPart("kit/commands/review", "command", { description: "Checks a Change" }),
    "solo",
    aPart("solo/servers/db", "server"),
    aPart("tools/commands/ship", "command"),
  ]),
);

test("parts follow their bundle's skills, and count towards it", () => {
  expect(ids({ bundle: "kit" })).toEqual(["kit", "kit/pdf", "kit/agents/reader", "kit/commands/review"]);
  expect(rows({ bundle: "tools" })[0]).toMatchObject({ kind: "bundle", count: 1, hasRows: true });
  expect(contentsOf(library.index, "kit")).toEqual(["1 skill", "1 command", "1 subagent"]);
});

test("a search finds a part by its description or its kind, and a filter by its switch", () => {
  expect(ids({ query: "change" })).toEqual(["kit/commands/review"]);
  expect(ids({ query: "subagent" })).toEqual(["kit/agents/reader"]);
  expect(ids({ filter: "off" })).toEqual(["kit", "kit/agents/reader"]);
});

test("a kind leaves only the bundles that have it", () => {
  expect(ids({ kind: "command" })).toEqual(["kit", "kit/commands/review", "tools", "tools/commands/ship"]);
  expect(ids({ kind: "skill" })).toEqual(["kit", "kit/pdf", "solo"]);
});

test("a bundle that is one skill heads its parts, once", () => {
  expect(ids({ bundle: "solo" })).toEqual(["solo", "solo/servers/db"]);
  expect(ids({ kind: "server" })).toEqual(["solo", "solo/servers/db"]);
});

test("a range that starts on a part leaves bundles out", () => {
  const range = idsBetween(rows({}), "solo/servers/db", "tools/commands/ship");
  expect(range).toEqual(["solo/servers/db", "tools/commands/ship"]);
});

test("a part's switch moves before the backend has answered", async () => {
  expect([library.isOn("kit/agents/reader"), library.isOn("kit/commands/review")]).toEqual([false, true]);
  const flipping = flip(["kit/commands/review"], false);
  expect(library.isOn("kit/commands/review")).toBe(false);
  await flipping;
});

test("a command can be switched, opened, made manual-only, exported and uninstalled, but not renamed or moved", () => {
  skillList.selection = ["tools/commands/ship"];
  const verbs = selectionActions().map((action) => action.label.split(" ")[0]);
  expect(verbs).toEqual(["Disable", "Open", "Make", "Export", "Uninstall"]);
});

test("the palette narrows the list to a kind, and revealing something widens it again", () => {
  kindActions()
    .find((action) => action.label === "Show only MCP servers")
    ?.run();
  expect(skillList.kind).toBe("server");
  skillList.reveal("kit/pdf");
  expect(skillList.kind).toBeNull();
});

test("the kind filter offers the kinds that the library has", async () => {
  render(KindFilter, { kind: null });
  const options = screen.getAllByRole("option").map((option) => option.textContent);
  expect(options).toEqual(["Every kind", "Skills", "Commands", "Subagents", "MCP servers"]);
  await fireEvent.change(screen.getByRole("combobox"), { target: { value: "subagent" } });
  expect(document.querySelector(".active")).not.toBeNull();
});

test("a library of nothing but skills has no kind filter", () => {
  givenLibrary(["kit/pdf"]);
  render(KindFilter, { kind: null });
  expect([screen.queryByRole("combobox"), kindActions()]).toEqual([null, []]);
});
