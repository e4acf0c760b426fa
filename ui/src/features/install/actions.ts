import { commands, type Stage, type StageRequest, type UpdateCheck } from "../../api";
import type { Action } from "../../shared/action";
import { library } from "../../shared/library.svelte";
import { toasts } from "../../shared/toasts.svelte";
import { counted, sentence } from "../../shared/words";
import { installDialog, selectDialog } from "./dialogs";
import { fetching } from "./fetching.svelte";
import { review } from "./review.svelte";

export const installAction: Action = {
  label: "Install from…",
  shortcut: "i",
  run: () => installDialog.open(),
};

export const checkForUpdatesAction: Action = { label: "Check for updates", run: () => checkForUpdates([]) };

/** Stages a source and opens its review, or asks what to take from it. */
export async function stageSource(request: StageRequest & { source: string }): Promise<void> {
  const staging = await fetching.track(() => commands.stage(request));
  if (staging === null) return;
  if (!("decision" in staging)) review.show(staging.stage);
  else if (staging.decision === "select") selectDialog.open({ request, offers: staging.offers });
}

/** Each waits for its review; the last is shown. */
export async function stageDropped(sources: string[]): Promise<void> {
  for (const source of sources) await stageSource({ source }).catch(toasts.fail);
}

export async function reviewUpdates(ids: string[]): Promise<void> {
  const updates = await fetching.track(() => commands.stageUpdates(ids)).catch(toasts.fail);
  if (updates?.stage) review.show(updates.stage.stage);
  else if (updates) showUpdateChecks(updates.checks);
}

export async function checkForUpdates(ids: string[]): Promise<void> {
  const checks = await fetching.track(() => commands.outdated(ids)).catch(toasts.fail);
  if (checks) showUpdateChecks(checks);
}

export const reviewRepair = (id: string): Promise<void> => reviewStaged(() => commands.stageRepair(id));

export const reviewSlim = (id: string): Promise<void> => reviewStaged(() => commands.stageSlim(id));

export const reviewMore = (id: string, names: string[]): Promise<void> =>
  reviewStaged(() => commands.stageMore(id, names));

async function reviewStaged(stage: () => Promise<Stage>): Promise<void> {
  const staged = await fetching.track(stage).catch(toasts.fail);
  if (staged) review.show(staged.stage);
}

function showUpdateChecks(checks: UpdateCheck[]): void {
  const available = checks.filter((check) => check.status === "update_available");
  const errors = checks.flatMap(({ id, error }) => (error ? [`${id}: ${sentence(error.message)}`] : []));
  const noUpdates =
    errors.length > 0
      ? `${counted(errors.length, "source")} could not be checked`
      : "Everything is up to date";
  toasts.show({
    text: available.length > 0 ? `${counted(available.length, "update")} available` : noUpdates,
    details: errors.slice(0, 3),
    isTrue: () => available.every(({ id }) => library.updatable.includes(id)),
  });
}
