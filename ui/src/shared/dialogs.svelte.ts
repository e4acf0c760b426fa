import { type AnyProps, type Importer, type Lazy, lazy } from "./lazy.svelte";

interface OpenDialog {
  content: Lazy<AnyProps>;
  props: AnyProps;
}

export interface DialogHandle<Props extends AnyProps> {
  /** Replaces the dialog that is open, if one is. */
  open: (...props: Record<string, never> extends Props ? [] : [Props]) => void;
  readonly isOpen: boolean;
}

/** The window shows one dialog at a time. */
class Dialogs {
  current: OpenDialog | null = $state.raw(null);
  /** The user has stopped the open dialog's work, so it stays open with what they entered. */
  isStopped: boolean = $state(false);

  close(): void {
    this.show(null);
  }

  show(dialog: OpenDialog | null): void {
    this.current = dialog;
    this.isStopped = false;
  }
}

export const dialogs = new Dialogs();

/** Makes a component into a dialog that any code can open, with the component's own props. */
export function defineDialog<Props extends AnyProps>(importer: Importer<Props>): DialogHandle<Props> {
  // `open` is the only way in, and it checks the props against the component.
  const content = lazy(importer) as Lazy<AnyProps>;
  return {
    open: (...[props]) => dialogs.show({ content, props: props ?? {} }),
    get isOpen() {
      return dialogs.current?.content === content;
    },
  };
}
