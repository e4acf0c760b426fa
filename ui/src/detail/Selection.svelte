<script lang="ts">
  import Empty from "../parts/Empty.svelte";
  import { lastPart, listed } from "../parts/words";
  import { flip, uninstall } from "../state/changes";
  import { library } from "../state/library.svelte";
  import { navigation } from "../state/navigation.svelte";

  const { ids }: { ids: string[] } = $props();
  const areSkills = $derived(ids.every((id) => library.index.skills.has(id)));
</script>

<Empty title="{ids.length} selected" text={listed(ids.map(lastPart))}>
  <button class="button" onclick={() => flip(ids, true)}>Enable</button>
  <button class="button" onclick={() => flip(ids, false)}>Disable</button>
  {#if areSkills}<button class="button" onclick={() => (navigation.dialog = { kind: "move", ids })}>
      Move…
    </button>{/if}
  <button class="button danger" onclick={() => uninstall(ids)}>Uninstall</button>
</Empty>
