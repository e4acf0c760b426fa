<script lang="ts">
  import { onDestroy } from "svelte";
  import { commands } from "../../api";
  import Modal from "../../parts/Modal.svelte";
  import { showReport } from "../../shared/changes";
  import { fetching } from "./fetching.svelte";
  import FetchProgress from "./FetchProgress.svelte";
  import SourceField from "./SourceField.svelte";

  const { id }: { id: string } = $props();

  let source = $state("");

  async function adopt(): Promise<void> {
    const outcome = await fetching.track(() => commands.adopt(id, source));
    if (outcome && !("decision" in outcome)) await showReport(outcome);
  }

  onDestroy(() => void commands.cancelFetch());
</script>

<Modal title="Adopt {id}" action={{ label: "Adopt", isDisabled: source.trim() === "", run: adopt }}>
  <p class="soft">
    Enter the source that it came from, so that Skillkeep can check for updates. Skillkeep records the source
    and does not change any of your files.
  </p>
  <SourceField bind:value={source} />
  <FetchProgress />
</Modal>
