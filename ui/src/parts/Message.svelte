<!-- Text from the backend, which marks names and paths with backticks. -->
<script lang="ts">
  import { library } from "../shared/library.svelte";

  const { text }: { text: string } = $props();
</script>

{#each library.withTilde(text).split("`") as part, position (position)}{#if position % 2}<code>
      {part}
    </code>{:else}{part}{/if}{/each}
