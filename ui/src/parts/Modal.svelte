<script lang="ts">
  import { Dialog } from "bits-ui";
  import type { Snippet } from "svelte";
  import { asFailure, type Failure } from "../api";
  import { dialogs } from "../shared/dialogs.svelte";
  import FailureNotice from "./FailureNotice.svelte";

  interface Props {
    title: string;
    /** The main button. Its error is shown here; otherwise the dialog closes. */
    action?: { label: string; run: () => unknown; isDangerous?: boolean; isDisabled?: boolean };
    cancel?: string;
    /** For reading a file. */
    isWide?: boolean;
    extraButtons?: Snippet;
    children: Snippet;
  }

  const { title, action, cancel = "Cancel", isWide = false, extraButtons, children }: Props = $props();

  let form: HTMLFormElement | undefined = $state();
  let failure: Failure | undefined = $state();
  let isBusy = $state(false);

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    if (isBusy || !action || action.isDisabled) return;
    const opened = dialogs.current;
    [isBusy, failure, dialogs.isStopped] = [true, undefined, false];
    try {
      await action.run();
      if (dialogs.current === opened && !dialogs.isStopped) dialogs.close();
    } catch (thrown: unknown) {
      failure = asFailure(thrown);
    }
    isBusy = false;
  }

  function focusFirst(event: Event): void {
    event.preventDefault();
    const field = form?.querySelector<HTMLInputElement>("[data-autofocus]");
    field?.select();
    (
      field ??
      form?.querySelector<HTMLElement>(
        !action || action.isDangerous ? "[data-dialog-close]" : "[type=submit]",
      )
    )?.focus();
  }
</script>

<Dialog.Root open onOpenChange={() => dialogs.close()}>
  <Dialog.Portal>
    <Dialog.Overlay class="scrim" />
    <Dialog.Content class={["sheet", { wide: isWide }]} onOpenAutoFocus={focusFirst}>
      <form bind:this={form} onsubmit={submit} oninput={() => (failure = undefined)}>
        <Dialog.Title><h1 class="grow">{title}</h1></Dialog.Title>
        <div class="body stack">
          {@render children()}
        </div>
        {#if failure}<div class="failure"><FailureNotice {failure} /></div>{/if}
        <footer class="cluster">
          <Dialog.Close type="button" class="button quiet">{cancel}</Dialog.Close>
          <span class="grow"></span>
          {@render extraButtons?.()}
          {#if action}<button
              type="submit"
              class="button {action.isDangerous ? 'danger' : 'primary'}"
              disabled={isBusy || action.isDisabled}
            >
              {action.label}
            </button>{/if}
        </footer>
      </form>
    </Dialog.Content>
  </Dialog.Portal>
</Dialog.Root>

<style>
  form {
    display: flex;
    flex-direction: column;
    min-height: 0;
  }
  h1 {
    padding: 18px 20px 6px;
    font-size: 15px;
  }
  .body {
    gap: 12px;
    padding: 4px 20px 18px;
    overflow-y: auto;
    overflow-wrap: anywhere;
  }
  .failure {
    padding: 0 20px 14px;
  }
  footer {
    gap: 8px;
    padding: 12px 20px 12px 10px;
    border-top: 1px solid var(--line);
  }
</style>
