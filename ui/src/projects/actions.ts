import { commands } from "../api";
import { submit } from "../state/changes";
import { fetching } from "../state/installs.svelte";
import { library } from "../state/library.svelte";
import { navigation } from "../state/navigation.svelte";
import { toasts } from "../state/toasts.svelte";

export async function addProject(folder: string): Promise<void> {
  await submit({ kind: "add_project", folder });
  const { path } = await commands.project(folder);
  navigation.showProject(path);
}

/** Asks about new sources first, and ends on the review if anything was fetched. */
export async function sync(folder: string, consent: boolean): Promise<void> {
  const result = await fetching.follow(() => commands.stageSync(folder, consent));
  if (result === null) return;
  if ("decision" in result) {
    if (result.decision === "sources") navigation.dialog = { kind: "sync", folder, sources: result.sources };
    return;
  }
  const details = result.failures.map(({ name, error }) => `${name}: ${library.tilde(error.message)}.`);
  if (details.length > 0) toasts.show({ text: "Not everything could be fetched", details, tone: "error" });
  if (result.stage) navigation.review(result.stage.stage);
}

export function openFile(folder: string, file: string, line: number = 1): void {
  commands.openAtLine(folder, file, line).catch(toasts.fail);
}
