<!-- Text from the backend, which marks names and paths with backticks. A command in it becomes a button. -->
<script lang="ts">
  import { neverEmpty, remediesIn } from "../shared/hints";
  import { library } from "../shared/library.svelte";

  interface Props {
    text: string;
    /** Nothing is taken out, as for the evidence of a risk. */
    isVerbatim?: boolean;
  }

  const { text, isVerbatim = false }: Props = $props();
  const parts = $derived(library.withTilde(isVerbatim ? text : neverEmpty(text)).split("`"));
</script>

{#each parts as part, position (position)}{#if position % 2}<code>
      {part}
    </code>{:else}{part}{/if}{/each}{#each isVerbatim ? [] : remediesIn(text) as { label, run } (label)}
  <button type="button" class="link" onclick={run}>{label}</button>
{/each}

<style>
  button {
    margin-left: 6px;
  }
</style>
