<script lang="ts">
  import FailureNotice from "../../parts/FailureNotice.svelte";
  import Modal from "../../parts/Modal.svelte";
  import { applyChange, sendChange } from "../../shared/changes";
  import { load } from "../../shared/loader.svelte";

  const { folder }: { folder: string } = $props();
  const request = $derived({ kind: "clear_leftovers", check: { project: folder } } as const);
  const preview = load(() => sendChange(request, "preview"));
  const changes = $derived(
    preview.value?.changes.filter(({ action }) => action === "remove" || action === "edit") ?? [],
  );
</script>

<Modal
  title="Clear files that plugins no longer use?"
  action={{
    label: "Clear",
    isDangerous: true,
    isDisabled: changes.length === 0,
    run: () => applyChange(request, "consent"),
  }}
>
  <FailureNotice failure={preview.failure} />
  {#if changes.length > 0}
    <p class="soft">A copy of each file will be kept in the archive.</p>
    <ul class="card">
      {#each changes as { action, path } (path)}
        <li><span class="grow">{path.slice(folder.length + 1)}</span><span class="badge">{action}</span></li>
      {/each}
    </ul>
  {:else if preview.value}<p class="soft">
      Skillkeep cannot clear the remaining files. You need to migrate them by hand.
    </p>{/if}
</Modal>
