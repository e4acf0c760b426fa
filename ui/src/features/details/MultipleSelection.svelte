<script lang="ts">
  import Empty from "../../parts/Empty.svelte";
  import { flip } from "../../shared/changes";
  import { library } from "../../shared/library.svelte";
  import { lastPart, listed } from "../../shared/words";
  import { exportDialog } from "../export/dialogs";
  import { startMove, uninstall } from "../library/actions";

  const { ids }: { ids: string[] } = $props();
  const areSkills = $derived(ids.every((id) => library.index.skills.has(id)));
</script>

<Empty title="{ids.length} selected" text={listed(ids.map(lastPart))}>
  <button class="button" onclick={() => flip(ids, true)}>Enable</button>
  <button class="button" onclick={() => flip(ids, false)}>Disable</button>
  {#if areSkills}<button class="button" onclick={() => startMove(ids)}> Move… </button>{/if}
  <button class="button" onclick={() => exportDialog.open({ ids })}>Export…</button>
  <button class="button danger" onclick={() => uninstall(ids)}>Uninstall</button>
</Empty>
