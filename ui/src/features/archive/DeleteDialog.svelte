<script lang="ts">
  import type { ArchiveEntry } from "../../api";
  import Modal from "../../parts/Modal.svelte";
  import Notice from "../../parts/Notice.svelte";
  import { applyChange } from "../../shared/changes";
  import { listed } from "../../shared/words";

  const { entries }: { entries: ArchiveEntry[] } = $props();
  const edited = $derived([
    ...new Set(entries.filter((entry) => entry.has_edits).map((entry) => entry.item)),
  ]);
  const run = (): Promise<unknown> =>
    applyChange({ kind: "delete_archived", ids: entries.map((entry) => entry.id) }, "consent");
</script>

<Modal
  title="Delete {listed(entries.map((entry) => entry.item))} for good?"
  action={{ label: "Delete for good", isDangerous: true, run }}
>
  <p class="soft">The archived files will be deleted from your disk. You cannot undo this.</p>
  {#if edited.length > 0}<Notice text="That includes your edits to {listed(edited)}." />{/if}
</Modal>
