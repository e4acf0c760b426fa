<script lang="ts">
  import { onDestroy } from "svelte";
  import { commands } from "../../api";
  import Modal from "../../parts/Modal.svelte";
  import { stageSource } from "./actions";
  import FetchProgress from "./FetchProgress.svelte";
  import SourceField from "./SourceField.svelte";

  let source = $state("");
  let hash = $state("");

  onDestroy(() => void commands.cancelFetch());
</script>

<Modal
  title="Install"
  action={{
    label: "Review",
    isDisabled: source.trim() === "",
    run: () => stageSource({ source, hash: hash.trim() || null }),
  }}
>
  <SourceField bind:value={source} />
  <div class="cluster">
    <button
      type="button"
      class="button"
      onclick={async () => (source = (await commands.pickFolder("Choose a folder to install")) ?? source)}
    >
      Choose folder…
    </button>
    <button
      type="button"
      class="button"
      onclick={async () => (source = (await commands.pickArchive()) ?? source)}
    >
      Choose archive…
    </button>
    <span class="small">You can also drop one on the window.</span>
  </div>
  <label class="field">
    Expected hash (optional)
    <input class="input" name="hash" spellcheck="false" autocomplete="off" bind:value={hash} />
  </label>
  <p class="small">Nothing is installed or run until you have reviewed it.</p>
  <FetchProgress />
</Modal>
