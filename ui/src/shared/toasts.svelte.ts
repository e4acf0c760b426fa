import { asFailure } from "../api";
import { sentence } from "./words";

export interface Toast {
  text: string;
  details?: string[];
  actions?: { label: string; run: () => void }[];
  tone?: "error" | "announcement";
  /** What it is about. A later toast about any of the same replaces it. */
  topics?: string[];
  /** Whether the library is still as it says. */
  isTrue?: () => boolean;
}

const MAX_SHOWN = 3;
const BRIEF_MILLISECONDS = 7000;
const LONG_MILLISECONDS = 20000;

export function failureToast(thrown: unknown): Toast {
  const failure = asFailure(thrown);
  return { text: sentence(failure.message), details: [sentence(failure.help)], tone: "error" };
}

class Toasts {
  shown: Toast[] = $state.raw([]);
  /** While the pointer or the focus is on them, they stay. */
  isPaused = false;
  /** A dialog covers them, so they wait for it to close. */
  isCovered = false;
  /** A toast may be shown before the view that makes it true has arrived. */
  private readonly seenTrue = new WeakSet<Toast>();

  show(toast: Toast): void {
    // Flipping ten switches should not stack ten confirmations.
    const isRoutine = (other: Toast): boolean => !other.tone && !other.details?.length;
    const isReplaced = (other: Toast): boolean =>
      other.text === toast.text || (other.topics?.some((topic) => toast.topics?.includes(topic)) ?? false);
    const kept = this.shown.filter((other) => !isReplaced(other) && !isRoutine(other));
    this.shown = [...kept, toast].slice(-MAX_SHOWN);
    this.expire(toast, isRoutine(toast) ? BRIEF_MILLISECONDS : LONG_MILLISECONDS);
  }

  fail = (thrown: unknown): void => this.show(failureToast(thrown));

  /** Takes away each toast that was true and no longer is. */
  dropOutdated(): void {
    for (const toast of this.shown) {
      if (toast.isTrue?.()) this.seenTrue.add(toast);
      else if (this.seenTrue.has(toast)) this.dismiss(toast);
    }
  }

  dismiss(toast: Toast): void {
    this.shown = this.shown.filter((other) => other !== toast);
  }

  private expire(toast: Toast, milliseconds: number): void {
    setTimeout(() => {
      if (!this.shown.includes(toast)) return;
      if (this.isCovered) this.expire(toast, BRIEF_MILLISECONDS);
      else if (this.isPaused) this.expire(toast, 1000);
      else this.dismiss(toast);
    }, milliseconds);
  }
}

export const toasts = new Toasts();
