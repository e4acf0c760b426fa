<script lang="ts">
  import Modal from "../../parts/Modal.svelte";
  import { applyChange } from "../../shared/changes";
  import { skillList } from "./list.svelte";

  let name = $state("");

  async function create(): Promise<void> {
    const starter = (await applyChange({ kind: "create_bundle", name: name.trim() }))?.ids[0];
    if (starter) skillList.reveal(starter);
  }
</script>

<Modal title="New bundle" action={{ label: "Create", run: create, isDisabled: !name.trim() }}>
  <p class="soft">
    A bundle is a group of skills that you can switch on and off together. It starts with one skill called
    overview, which agents do not load until you have edited it.
  </p>
  <label class="field">
    Name
    <input
      class="input"
      name="name"
      placeholder="writing"
      spellcheck="false"
      autocomplete="off"
      data-autofocus
      bind:value={name}
    />
  </label>
</Modal>
