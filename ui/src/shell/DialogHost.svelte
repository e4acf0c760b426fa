<script lang="ts">
  import { dialogs } from "../shared/dialogs.svelte";
</script>

<!-- A keyed list of one, so that a closing dialog keeps its own props to the end. -->
{#each dialogs.current ? [dialogs.current] : [] as dialog (dialog)}
  {const Content = $derived(dialog.content.component)}
  {#if Content}<Content {...dialog.props} />{/if}
{/each}
