<script lang="ts">
  import FailureNotice from "../../parts/FailureNotice.svelte";
  import Modal from "../../parts/Modal.svelte";
  import Notice from "../../parts/Notice.svelte";
  import { applyChange, sendChange } from "../../shared/changes";
  import { load } from "../../shared/loader.svelte";
  import { sentence } from "../../shared/words";

  const preview = load(() => sendChange({ kind: "migrate" }, "preview"));
</script>

<Modal
  title="Migrate old on/off settings"
  action={{
    label: "Migrate",
    run: () => applyChange({ kind: "migrate" }),
    isDisabled: preview.failure !== undefined,
  }}
>
  <p class="soft">
    Each skill or bundle that plugin_state.json or config.yaml switches off will get a .disabled file in its
    own folder. Skillkeep backs up both files, then removes only those entries from them.
  </p>
  <FailureNotice failure={preview.failure} />
  {#if preview.value?.ids.length}
    <h2>These will be disabled</h2>
    <ul class="cluster">
      {#each preview.value.ids as id (id)}<li class="badge">{id}</li>{/each}
    </ul>
  {/if}
  {#each preview.value?.notes ?? [] as note, position (position)}<Notice
      tone="info"
      text={sentence(note)}
    />{/each}
</Modal>
