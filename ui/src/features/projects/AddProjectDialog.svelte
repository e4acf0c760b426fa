<script lang="ts">
  import FolderField from "../../parts/FolderField.svelte";
  import Modal from "../../parts/Modal.svelte";
  import { addProject } from "./actions";

  let folder = $state("");
</script>

<Modal
  title="Add a project"
  action={{ label: "Add", isDisabled: !folder.trim(), run: () => addProject(folder.trim()) }}
>
  <FolderField label="Folder" placeholder="~/code/my-app" prompt="Choose a project" bind:value={folder} />
  <p class="small">
    Skillkeep adds links to the project and hides them from git. It also writes skillkeep.lock, which you can
    commit to share your choice of skills.
  </p>
</Modal>
