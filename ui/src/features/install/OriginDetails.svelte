<!-- Where something comes from, and its hashes. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import type { Origin } from "../../api";
  import { library } from "../../shared/library.svelte";

  interface Props {
    own: { source: Origin; treeHash: string; contentHash: string | null };
    /** More terms and descriptions, shown first. */
    children: Snippet;
  }

  const { own, children }: Props = $props();
  const codes = $derived([
    ["Commit", own.source.commit],
    ["Content hash", own.contentHash],
    ["Tree hash", own.treeHash],
  ]);
</script>

<dl class="selectable">
  <dt>Source</dt>
  <dd>{library.tilde(own.source.location)}</dd>
  {#if own.source.fetched_from}
    <dt>Fetched from</dt>
    <dd>{library.tilde(own.source.fetched_from)}</dd>
  {/if}
  {@render children()}
  {#each codes.filter(([, code]) => code) as [label, code] (label)}
    <dt>{label}</dt>
    <dd class="soft"><code>{code}</code></dd>
  {/each}
</dl>

<style>
  dl {
    display: grid;
    grid-template-columns: max-content 1fr;
    align-items: baseline;
    gap: 6px 18px;
    margin: 0;
    overflow-wrap: anywhere;
  }
  dl :global(dt) {
    color: var(--text-faint);
  }
  dl :global(dd) {
    margin: 0;
  }
</style>
