import { render, waitFor } from "@testing-library/svelte";
import { expect, test } from "vitest";
import { sentChanges } from "../../testing/backend";
import { button, fill, press, toggle } from "../../testing/page";
import ExportDialog from "./ExportDialog.svelte";

test("one skill gives the plugin its name, and the folder too", async () => {
  render(ExportDialog, { ids: ["personal/Write_Notes"] });
  await press("Export");
  const plugin = { to: "~/write-notes", name: "write-notes", version: null };
  await waitFor(() => expect(sentChanges()).toMatchObject([{ kind: "export", plugin }]));
});

test("several skills go into a zip file, in a folder whose full path is given", async () => {
  const ids = ["kit/a", "kit/b"];
  render(ExportDialog, { ids });
  await fill(/^Save in/, "out");
  expect((await button("Export")).disabled).toBe(true);
  await fill(/^Save in/, "/out/");
  await fill("Version", "1.2.0");
  await toggle("checkbox", /zip/);
  await press("Export");
  const plugin = { to: "/out/kit.zip", name: "kit", version: "1.2.0" };
  await waitFor(() => expect(sentChanges()).toMatchObject([{ kind: "export", ids, plugin }]));
});
