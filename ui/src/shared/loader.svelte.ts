import { untrack } from "svelte";
import { asFailure, type Failure } from "../api";
import { library } from "./library.svelte";

export interface Loaded<T> {
  readonly value: T | undefined;
  readonly failure: Failure | undefined;
}

/**
 * Fetches again whenever the disk or anything that `fetch` reads has changed.
 * The old value stays until the new one is there, so nothing flickers.
 */
export function load<T>(fetch: () => Promise<T>): Loaded<T> {
  let result: Loaded<T> = $state.raw({ value: undefined, failure: undefined });
  $effect(() => {
    void library.changeCount;
    let isCurrent = true;
    const store = (next: Loaded<T>): void => {
      const isSame = JSON.stringify(next) === JSON.stringify(untrack(() => result));
      if (isCurrent && !isSame) result = next;
    };
    fetch().then(
      (value) => store({ value, failure: undefined }),
      (thrown: unknown) => store({ value: undefined, failure: asFailure(thrown) }),
    );
    return () => (isCurrent = false);
  });
  return {
    get value() {
      return result.value;
    },
    get failure() {
      return result.failure;
    },
  };
}
