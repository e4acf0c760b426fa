<script lang="ts">
  import { onDestroy } from "svelte";
  import { commands } from "../../api";
  import Modal from "../../parts/Modal.svelte";
  import { library } from "../../shared/library.svelte";
  import FetchProgress from "../install/FetchProgress.svelte";
  import { sync } from "./actions";

  const { folder, sources }: { folder: string; sources: string[] } = $props();

  onDestroy(() => void commands.cancelFetch());
</script>

<Modal title="Fetch from new sources?" action={{ label: "Fetch", run: () => sync(folder, true) }}>
  <p class="soft">
    This project needs skills from sources that you have not used before. You can review them before anything
    is installed.
  </p>
  <ul class="card" aria-label="Sources">
    {#each sources as source (source)}<li>
        <span class="grow selectable">{library.withTilde(source)}</span>
      </li>{/each}
  </ul>
  <FetchProgress />
</Modal>
