import type { Component } from "svelte";
import { toasts } from "./toasts.svelte";

/** The props of any component. `Record<string, unknown>` would refuse those declared as an interface. */
export type AnyProps = NonNullable<unknown>;
export type Importer<Props extends AnyProps> = () => Promise<{ default: Component<Props> }>;

export interface Lazy<Props extends AnyProps = Record<string, never>> {
  /** Null until it has been loaded. Reading it starts the loading. */
  readonly component: Component<Props> | null;
}

const loaders: (() => void)[] = [];
let isPreloading = false;

/** Keeps a component out of the entry chunk, so that the library's list is painted sooner. */
export function lazy<Props extends AnyProps>(importer: Importer<Props>): Lazy<Props> {
  let component: Component<Props> | null = $state.raw(null);
  let loading: Promise<unknown> | undefined;
  const start = (): void => {
    loading ??= importer().then((module) => (component = module.default), toasts.fail);
  };
  if (isPreloading) start();
  else loaders.push(start);
  return {
    get component() {
      start();
      return component;
    },
  };
}

/** Loads every lazy component now, so that none keeps the user waiting when it is first shown. */
export function preloadComponents(): void {
  isPreloading = true;
  for (const start of loaders.splice(0)) start();
}
