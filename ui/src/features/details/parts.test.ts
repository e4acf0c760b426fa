import { render, screen, waitFor } from "@testing-library/svelte";
import { expect, test } from "vitest";
import type { Detail } from "../../api";
import { fakeBackend, sentChanges } from "../../testing/backend";
import { aDetail, aPart, givenLibrary } from "../../testing/fixtures";
import { button, press, textOf, toggle } from "../../testing/page";
import { approveDialog } from "../agents/dialogs";
import DetailPane from "./DetailPane.svelte";

const review = aPart("kit/commands/review", "command");
const server = aPart("kit/servers/db", "server", { description: "db-server --port 1" });

async function show(detail: Detail): Promise<void> {
  givenLibrary([review, server], { unapproved: ["kit"] });
  fakeBackend({ show: detail });
  render(DetailPane, { id: detail.id });
  await button("Open in editor");
}

test("a command shows its text, and nothing that only a skill or bundle has", async () => {
  const document = { path: "commands/review.md", text: "**Look**", html: "<strong>Look</strong>" };
  await show(aDetail(review.id, { part: review, document }));
  expect(screen.getByText("Look").tagName).toBe("STRONG");
  expect(screen.getAllByRole("tab").map((tab) => textOf(tab))).toEqual(["Instructions", "Agents"]);
  expect(
    screen.getAllByRole("button").map((each) => each.getAttribute("aria-label") ?? textOf(each)),
  ).toEqual(["Open in editor", "Show in folder", "Export as a plugin", "Uninstall"]);
});

test("a server shows what it runs, and asks for its bundle's approval", async () => {
  await show(aDetail(server.id, { part: server }));
  expect(textOf(screen.getByRole("tabpanel"))).toBe("db-server --port 1");
  await press("Review…");
  expect(approveDialog.isOpen).toBe(true);
});

test("a bundle lists its parts with their switches", async () => {
  await show(aDetail("kit"));
  expect(textOf()).toContain("kit · 1 command, 1 MCP server");
  await toggle("switch", server.id);
  await waitFor(() => expect(sentChanges()).toMatchObject([{ kind: "disable", ids: [server.id] }]));
});
