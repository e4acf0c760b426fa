<script lang="ts">
  import Modal from "../../parts/Modal.svelte";
  import { applyChange } from "../../shared/changes";

  const { folder }: { folder: string } = $props();

  let slug = $state("");
  let summary = $state("");
  let covers = $state("");
</script>

<Modal
  title="New domain"
  action={{
    label: "Create",
    isDisabled: !slug.trim(),
    run: () => applyChange({ kind: "create_adept", folder, slug: slug.trim(), summary, covers }),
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
    One-line summary of what it is about
    <input class="input" name="summary" autocomplete="off" bind:value={summary} />
  </label>
  <label class="field">
    Which files does it cover?
    <input
      class="input"
      name="covers"
      placeholder="src/billing/**, docs/tax.md"
      spellcheck="false"
      autocomplete="off"
      bind:value={covers}
    />
    <span class="small">The domain is shown as stale once a commit touches one of these.</span>
  </label>
</Modal>
