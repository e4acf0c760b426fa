<script lang="ts">
  import DetailPane from "./DetailPane.svelte";
  import MultipleSelection from "./MultipleSelection.svelte";

  const { ids }: { ids: string[] } = $props();
</script>

{#if ids.length > 1}
  <MultipleSelection {ids} />
{:else if ids[0] !== undefined}
  <DetailPane id={ids[0]} />
{/if}
