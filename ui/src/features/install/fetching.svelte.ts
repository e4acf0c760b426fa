import { asFailure, type Status } from "../../api";
import { library } from "../../shared/library.svelte";

/** The one fetch that is under way. */
class FetchState {
  status: Status | null = $state.raw(null);
  private latestId = 0;

  accept(status: Status): void {
    if (this.status) this.status = status;
  }

  /** Shows progress while `work` runs. Null means that it was cancelled. */
  async track<T>(work: () => Promise<T>): Promise<T | null> {
    const id = ++this.latestId;
    this.status = { activity: "Starting", bytes: 0, percent: null };
    try {
      return await work();
    } catch (thrown: unknown) {
      if (asFailure(thrown).code === "E014") return null;
      throw thrown;
    } finally {
      if (id === this.latestId) this.status = null;
      library.markChanged();
    }
  }
}

export const fetching = new FetchState();
