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
  title="Clear what plugins have retired?"
  action={{
    label: "Clear",
    isDangerous: true,
    isDisabled: changes.length === 0,
    run: () => applyChange(request, "consent"),
  }}
>
  <FailureNotice failure={preview.failure} />
  {#if changes.length > 0}
    <p class="soft">The archive gets a copy of each file.</p>
    <ul class="card">
      {#each changes as { action, path } (path)}
        <li><span class="grow">{path.slice(folder.length + 1)}</span><span class="badge">{action}</span></li>
      {/each}
    </ul>
  {:else if preview.value}<p class="soft">What is left has to be migrated by hand.</p>{/if}
</Modal>
