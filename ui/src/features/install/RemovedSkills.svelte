<script lang="ts">
  import type { StagedItem } from "../../api";
  import Notice from "../../parts/Notice.svelte";

  const { items }: { items: StagedItem[] } = $props();
  const ids = $derived(items.flatMap((item) => item.removes));
</script>

{#if ids.length > 0}
  <div>
    <Notice text="This takes away {ids.join(', ')}, which {ids.length === 1 ? 'is' : 'are'} on." />
  </div>
{/if}

<style>
  div {
    max-height: 120px;
    overflow-y: auto;
  }
</style>
