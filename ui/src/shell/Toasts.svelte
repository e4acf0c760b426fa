<script lang="ts">
  import { CircleAlert, X } from "lucide";
  import Icon from "../parts/Icon.svelte";
  import Message from "../parts/Message.svelte";
  import { neverEmpty, remediesIn, withoutCommands } from "../shared/hints";
  import { type Toast, toasts } from "../shared/toasts.svelte";

  const pause = (): void => void (toasts.isPaused = true);
  const resume = (): void => void (toasts.isPaused = false);

  $effect(() => toasts.dropOutdated());

  function close(toast: Toast, then?: () => void): void {
    resume();
    toasts.dismiss(toast);
    then?.();
  }
</script>

<section
  aria-label="Notifications"
  aria-live="polite"
  onpointerenter={pause}
  onpointerleave={resume}
  onfocusin={pause}
  onfocusout={resume}
>
  {#each toasts.shown as toast (toast)}
    {const details = $derived(toast.details ?? [])}
    <div class="toast">
      {#if toast.tone === "error"}<Icon shape={CircleAlert} size={16} color="var(--danger)" />{/if}
      <div class="grow">
        <p><Message text={neverEmpty(toast.text)} /></p>
        {#each details.map(withoutCommands).filter(Boolean) as detail, position (position)}<p class="small">
            <Message text={detail} />
          </p>{/each}
      </div>
      {#each [...remediesIn(toast.text, ...details), ...(toast.actions ?? [])] as action, position (position)}
        <button
          class={["button", { primary: toast.tone === "announcement" }]}
          onclick={() => close(toast, action.run)}
        >
          {action.label}
        </button>
      {/each}
      <button class="button quiet square" aria-label="Dismiss" onclick={() => close(toast)}>
        <Icon shape={X} />
      </button>
    </div>
  {/each}
</section>

<style>
  section {
    position: fixed;
    right: 16px;
    bottom: 16px;
    z-index: 5;
    display: grid;
    gap: 8px;
    width: min(400px, 40vw);
  }
  /* A screen's own buttons are in its footer. */
  :global(body:has(main footer.stack)) section {
    bottom: 64px;
  }
  .toast {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    justify-content: end;
    gap: 4px 8px;
    padding: 8px 6px 8px 14px;
    border-radius: var(--radius-large);
    background: var(--surface-raised);
    box-shadow: var(--shadow);
  }
  /* Several buttons go below the text rather than squeeze it. */
  .grow {
    min-width: 45%;
  }
</style>
