import { commands, type SyncAnswers } from "../../api";
import type { Action } from "../../shared/action";
import { showReport } from "../../shared/changes";
import { library } from "../../shared/library.svelte";
import { toasts } from "../../shared/toasts.svelte";
import { fetching } from "../install/fetching.svelte";
import { setRemoteDialog, syncQuestionsDialog } from "./dialogs";

/** Syncs, or with `clone` brings in the library at that address. A question opens its dialog. Throws. */
export async function sync(clone: string | null = null, answers: SyncAnswers = {}): Promise<void> {
  const outcome = await fetching.track(() => commands.syncRemote(clone, answers));
  if (outcome === null) return;
  if (!("decision" in outcome)) await showReport(outcome);
  else if (outcome.decision === "sync") syncQuestionsDialog.open({ questions: outcome, clone, answers });
}

export function syncNow(): void {
  sync().catch(toasts.fail);
}

export function remoteActions(): Action[] {
  return library.overview?.remote
    ? [{ label: "Sync the library now", run: syncNow }]
    : [{ label: "Sync with other machines", run: () => setRemoteDialog.open() }];
}
