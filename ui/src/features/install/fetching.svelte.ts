import { asFailure, commands, type Status } from "../../api";
import { dialogs } from "../../shared/dialogs.svelte";
import { library } from "../../shared/library.svelte";
import { toasts } from "../../shared/toasts.svelte";

export const STOPPED = "Stopped. Your library has not changed.";

/** The one fetch that is under way. */
class FetchState {
  status: Status | null = $state.raw(null);
  private latestId = 0;
  private stoppedId = 0;

  accept(status: Status): void {
    if (this.status) this.status = status;
  }

  /** Unlike a fetch that gives way to another, or whose dialog was closed, this one says that it has stopped. */
  stop(): void {
    this.stoppedId = this.latestId;
    void commands.cancelFetch();
  }

  /** Shows progress while `work` runs. Null means that it was cancelled. */
  async track<T>(work: () => Promise<T>): Promise<T | null> {
    const id = ++this.latestId;
    this.status = { activity: "Starting", bytes: 0, percent: null };
    try {
      return await work();
    } catch (thrown: unknown) {
      if (asFailure(thrown).code !== "E014") throw thrown;
      if (id !== this.stoppedId) return null;
      if (dialogs.current) dialogs.isStopped = true;
      else toasts.show({ text: STOPPED });
      return null;
    } finally {
      if (id === this.latestId) this.status = null;
      library.markChanged();
    }
  }
}

export const fetching = new FetchState();
