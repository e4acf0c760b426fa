<script lang="ts">
  import { skillList } from "../library/list.svelte";

  const { id }: { id: string } = $props();
</script>

<button class="badge accent" title="Show it in the library" onclick={() => skillList.reveal(id)}>
  installed
</button>
