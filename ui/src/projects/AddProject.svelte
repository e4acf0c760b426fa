<script lang="ts">
  import { commands } from "../api";
  import Modal from "../dialogs/Modal.svelte";
  import { addProject } from "./actions";

  let folder = $state("");
</script>

<Modal
  title="Add a project"
  action={{ label: "Add", isDisabled: !folder.trim(), run: () => addProject(folder.trim()) }}
>
  <label class="field">
    Folder
    <input
      class="input"
      name="folder"
      placeholder="~/code/my-app"
      spellcheck="false"
      autocomplete="off"
      data-first
      bind:value={folder}
    />
  </label>
  <div>
    <button
      type="button"
      class="button"
      onclick={async () => (folder = (await commands.pickFolder("Choose a project")) ?? folder)}
    >
      Choose folder…
    </button>
  </div>
  <p class="small">
    Skillkeep puts links there that git does not see, and one file to commit: skillkeep.lock.
  </p>
</Modal>
