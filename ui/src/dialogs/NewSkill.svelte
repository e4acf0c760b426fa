<script lang="ts">
  import { submit } from "../state/changes";
  import { navigation } from "../state/navigation.svelte";
  import BundleField from "./BundleField.svelte";
  import DescriptionField from "./DescriptionField.svelte";
  import Modal from "./Modal.svelte";

  let name = $state("");
  let bundle = $state(navigation.bundle ?? "personal");
  let description = $state("");

  async function create(): Promise<void> {
    const id = `${bundle.trim()}/${name.trim()}`;
    if (await submit({ kind: "create_skill", id, description })) navigation.reveal(id);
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
      data-first
      bind:value={name}
    />
  </label>
  <BundleField bind:value={bundle} />
  <DescriptionField bind:value={description} />
</Modal>
