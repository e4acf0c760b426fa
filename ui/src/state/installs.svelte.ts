import { asFailure, commands, type StageRequest, type Status, type UpdateCheck } from "../api";
import { counted, sentence } from "../parts/words";
import { library } from "./library.svelte";
import { navigation } from "./navigation.svelte";
import { toasts } from "./toasts.svelte";

/** The one fetch that is under way. */
class Fetch {
  status: Status | null = $state.raw(null);
  private latest = 0;

  accept(status: Status): void {
    if (this.status) this.status = status;
  }

  /** Shows progress while `work` runs. Null means that it was cancelled. */
  async follow<T>(work: () => Promise<T>): Promise<T | null> {
    const own = ++this.latest;
    this.status = { activity: "Starting", bytes: 0, percent: null };
    try {
      return await work();
    } catch (thrown: unknown) {
      if (asFailure(thrown).code === "E014") return null;
      throw thrown;
    } finally {
      if (own === this.latest) this.status = null;
      library.touch();
    }
  }
}

export const fetching = new Fetch();

/** Stages a source and opens its review, or asks what to take from it. */
export async function stage(request: StageRequest & { source: string }): Promise<void> {
  const staging = await fetching.follow(() => commands.stage(request));
  if (staging === null) return;
  if (!("decision" in staging)) navigation.review(staging.stage);
  else if (staging.decision === "select")
    navigation.dialog = { kind: "select", request, offers: staging.offers };
}

/** Each waits for its review; the last is shown. */
export async function stageDropped(sources: string[]): Promise<void> {
  for (const source of sources) await stage({ source }).catch(toasts.fail);
}

export async function reviewUpdates(ids: string[]): Promise<void> {
  const updates = await fetching.follow(() => commands.stageUpdates(ids)).catch(toasts.fail);
  if (updates?.stage) navigation.review(updates.stage.stage);
  else if (updates) report(updates.checks);
}

export async function checkForUpdates(ids: string[]): Promise<void> {
  const checks = await fetching.follow(() => commands.outdated(ids)).catch(toasts.fail);
  if (checks) report(checks);
}

export async function reviewRepair(id: string): Promise<void> {
  const repair = await fetching.follow(() => commands.stageRepair(id)).catch(toasts.fail);
  if (repair) navigation.review(repair.stage);
}

function report(checks: UpdateCheck[]): void {
  const available = checks.filter((check) => check.status === "update_available");
  const trouble = checks.flatMap(({ id, error }) => (error ? [`${id}: ${sentence(error.message)}`] : []));
  const quiet =
    trouble.length > 0 ? `${counted(trouble.length, "source")} gave no answer` : "Everything is current";
  toasts.show({
    text: available.length > 0 ? `${counted(available.length, "update")} available` : quiet,
    details: trouble.slice(0, 3),
  });
}
