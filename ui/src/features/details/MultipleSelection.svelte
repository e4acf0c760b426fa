<script lang="ts">
  import Empty from "../../parts/Empty.svelte";
  import { flip, tryChange } from "../../shared/changes";
  import { canBeManual } from "../../shared/kinds";
  import { library } from "../../shared/library.svelte";
  import { lastPart, listed } from "../../shared/words";
  import { exportDialog } from "../export/dialogs";
  import { startMove, uninstall } from "../library/actions";
  import { tagDialog } from "../tags/dialogs";

  const { ids }: { ids: string[] } = $props();
  const areSkills = $derived(ids.every((id) => library.index.skills.has(id)));
  const items = $derived(ids.flatMap((id) => library.item(id) ?? []));
  const isManual = $derived(items.every((item) => item.manual_only));
</script>

<Empty title="{ids.length} selected" text={listed(ids.map(lastPart))}>
  <button class="button" onclick={() => flip(ids, true)}>Enable</button>
  <button class="button" onclick={() => flip(ids, false)}>Disable</button>
  {#if items.every(canBeManual)}
    <button class="button" onclick={() => tryChange({ kind: "set_manual_only", ids, manual: !isManual })}>
      {isManual ? "Let agents start them" : "Make manual-only"}
    </button>
  {/if}
  {#if ids.every((id) => !library.index.parts.has(id))}
    <button class="button" onclick={() => tagDialog.open({ ids })}>Tag…</button>
  {/if}
  {#if areSkills}<button class="button" onclick={() => startMove(ids)}> Move… </button>{/if}
  <button class="button" onclick={() => exportDialog.open({ ids })}>Export…</button>
  <button class="button danger" onclick={() => uninstall(ids)}>Uninstall</button>
</Empty>
