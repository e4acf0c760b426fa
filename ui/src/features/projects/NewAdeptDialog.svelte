<script lang="ts">
  import Modal from "../../parts/Modal.svelte";
  import { applyChange } from "../../shared/changes";

  const { folder }: { folder: string } = $props();

  let slug = $state("");
  let summary = $state("");
</script>

<Modal
  title="New domain"
  action={{
    label: "Create",
    isDisabled: !slug.trim(),
    run: () => applyChange({ kind: "create_adept", folder, slug: slug.trim(), summary }),
  }}
>
  <label class="field">
    Name
    <input
      class="input"
      name="slug"
      placeholder="billing"
      spellcheck="false"
      autocomplete="off"
      data-autofocus
      bind:value={slug}
    />
  </label>
  <label class="field">
    One-line summary of what it covers
    <input class="input" name="summary" autocomplete="off" bind:value={summary} />
  </label>
</Modal>
