<script lang="ts">
  import { untrack } from "svelte";
  import Modal from "../../parts/Modal.svelte";
  import { applyChange } from "../../shared/changes";

  const { id, note }: { id: string; note: string | null } = $props();

  let text = $state(untrack(() => note ?? ""));
</script>

<Modal
  title="Your note on {id}"
  action={{
    label: note !== null && !text.trim() ? "Remove" : "Save",
    isDisabled: text.trim() === (note ?? ""),
    run: () => applyChange({ kind: "set_note", id, text }),
  }}
>
  <textarea class="input" name="note" aria-label="Note" rows="6" data-autofocus bind:value={text}></textarea>
  <p class="small">The note stays through updates, and is left out of exports.</p>
</Modal>
