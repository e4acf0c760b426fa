<script lang="ts">
  import { commands } from "../../api";
  import Modal from "../../parts/Modal.svelte";
  import FetchProgress from "../install/FetchProgress.svelte";
  import { sync } from "./actions";

  let url = $state("");

  async function start(): Promise<void> {
    await commands.setRemote(url);
    await sync();
  }
</script>

<Modal title="Sync with other machines" action={{ label: "Sync", isDisabled: url.trim() === "", run: start }}>
  <p class="soft">
    Enter the address of a private git repository: an empty one, or the one that your other machines use. Your
    skills, switches, tags, notes, profiles and archive are sent there. Approvals stay on each machine.
  </p>
  <label class="field">
    Repository
    <input
      class="input"
      name="url"
      bind:value={url}
      placeholder="git@github.com:me/skills.git"
      spellcheck="false"
      data-autofocus
    />
  </label>
  <FetchProgress />
</Modal>
