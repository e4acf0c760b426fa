import { asFailure } from "../api";
import { sentence } from "./words";

export interface Toast {
  text: string;
  details?: string[];
  actions?: { label: string; run: () => void }[];
  tone?: "error" | "announcement";
}

const MAX_SHOWN = 3;
const BRIEF_MILLISECONDS = 7000;
const LONG_MILLISECONDS = 20000;

class Toasts {
  shown: Toast[] = $state.raw([]);
  /** While the pointer or the focus is on them, they stay. */
  isPaused = false;

  show(toast: Toast): void {
    // Flipping ten switches should not stack ten confirmations.
    const isRoutine = (other: Toast): boolean => !other.tone && !other.details?.length;
    const kept = this.shown.filter((other) => other.text !== toast.text && !isRoutine(other));
    this.shown = [...kept, toast].slice(-MAX_SHOWN);
    this.expire(toast, isRoutine(toast) ? BRIEF_MILLISECONDS : LONG_MILLISECONDS);
  }

  fail = (thrown: unknown): void => {
    const failure = asFailure(thrown);
    this.show({ text: sentence(failure.message), details: [sentence(failure.help)], tone: "error" });
  };

  dismiss(toast: Toast): void {
    this.shown = this.shown.filter((other) => other !== toast);
  }

  private expire(toast: Toast, milliseconds: number): void {
    setTimeout(() => (this.isPaused ? this.expire(toast, 1000) : this.dismiss(toast)), milliseconds);
  }
}

export const toasts = new Toasts();
