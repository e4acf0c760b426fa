<script lang="ts">
  import BundleField from "../../parts/BundleField.svelte";
  import DescriptionField from "../../parts/DescriptionField.svelte";
  import Modal from "../../parts/Modal.svelte";
  import { applyChange } from "../../shared/changes";
  import { skillList } from "./list.svelte";

  let name = $state("");
  let bundle = $state(skillList.bundle ?? "personal");
  let description = $state("");

  async function create(): Promise<void> {
    const id = `${bundle.trim()}/${name.trim()}`;
    if (await applyChange({ kind: "create_skill", id, description })) skillList.reveal(id);
  }
</script>

<Modal
  title="New skill"
  action={{
    label: "Create",
    run: create,
    isDisabled: ![name, bundle, description].every((text) => text.trim()),
  }}
>
  <label class="field">
    Name
    <input
      class="input"
      name="name"
      placeholder="release-notes"
      spellcheck="false"
      autocomplete="off"
      data-autofocus
      bind:value={name}
    />
  </label>
  <BundleField bind:value={bundle} />
  <DescriptionField bind:value={description} />
</Modal>
