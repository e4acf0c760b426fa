<script lang="ts">
  import FailureNotice from "../../parts/FailureNotice.svelte";
  import Modal from "../../parts/Modal.svelte";
  import Notice from "../../parts/Notice.svelte";
  import { applyChange, sendChange } from "../../shared/changes";
  import { load } from "../../shared/loader.svelte";
  import { sentence } from "../../shared/words";

  const preview = load(() => sendChange({ kind: "eject", agents: [] }, "preview"));
</script>

<Modal
  title="Stop using Skillkeep?"
  action={{
    label: "Eject",
    run: () => applyChange({ kind: "eject", agents: [] }),
    isDisabled: !preview.value,
  }}
>
  <p class="soft">
    Every connected agent gets its own copies of its skills, commands, subagents, rules, and approved hooks
    and servers, in your projects too. The agents are then disconnected, and you can delete Skillkeep and the
    library. Until you do, you can undo this.
  </p>
  <FailureNotice failure={preview.failure} />
  {#each preview.value?.notes ?? [] as note, position (position)}
    <Notice tone="info" text={sentence(note)} />
  {/each}
</Modal>
