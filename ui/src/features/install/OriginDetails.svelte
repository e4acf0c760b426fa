<!-- Where something comes from, and its hashes. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import type { Origin } from "../../api";
  import { library } from "../../shared/library.svelte";

  interface Props {
    origin: { source: Origin; treeHash: string; contentHash: string | null };
    /** More terms and descriptions, shown first. */
    children: Snippet;
  }

  const { origin, children }: Props = $props();
  const hashes = $derived([
    ["Commit", origin.source.commit],
    ["Content hash", origin.contentHash],
    ["Tree hash", origin.treeHash],
  ]);
</script>

<dl class="selectable">
  <dt>Source</dt>
  <dd>{library.withTilde(origin.source.location)}</dd>
  {#if origin.source.fetched_from}
    <dt>Fetched from</dt>
    <dd>{library.withTilde(origin.source.fetched_from)}</dd>
  {/if}
  {@render children()}
</dl>
<details>
  <summary class="soft">Hashes</summary>
  <dl class="selectable">
    {#each hashes.filter(([, code]) => code) as [label, code] (label)}
      <dt>{label}</dt>
      <dd class="soft"><code>{code}</code></dd>
    {/each}
  </dl>
</details>

<style>
  dl {
    display: grid;
    grid-template-columns: max-content 1fr;
    align-items: baseline;
    gap: 6px 18px;
    margin: 0;
    overflow-wrap: anywhere;
  }
  details dl {
    margin-top: 6px;
  }
  dl :global(dt) {
    color: var(--text-faint);
  }
  dl :global(dd) {
    margin: 0;
  }
</style>
