<script lang="ts">
  import Notice from "../../parts/Notice.svelte";
  import { dialogs } from "../../shared/dialogs.svelte";
  import { library } from "../../shared/library.svelte";
  import { fileSize } from "../../shared/words";
  import { fetching, STOPPED } from "./fetching.svelte";
</script>

{#if fetching.status}
  <div class="fetching" role="status">
    <progress max="100" value={fetching.status.percent ?? undefined} aria-label="Progress"></progress>
    <span class="grow clip soft">{library.withTilde(fetching.status.activity)}…</span>
    {#if fetching.status.bytes > 0}<span class="small">{fileSize(fetching.status.bytes)}</span>{/if}
    <button type="button" class="button" onclick={() => fetching.stop()}>Stop</button>
  </div>
{:else if dialogs.isStopped}
  <div role="status"><Notice tone="info" text={STOPPED} /></div>
{/if}

<style>
  .fetching {
    display: flex;
    align-items: center;
    gap: 10px;
    min-height: 40px;
    padding: 6px 7px 6px 12px;
    border-radius: var(--radius);
    background: var(--surface-sunken);
  }
  progress {
    flex: none;
    width: 90px;
    accent-color: var(--accent);
  }
</style>
