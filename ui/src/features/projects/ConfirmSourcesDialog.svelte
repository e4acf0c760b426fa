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
    The project names sources that this library has not used. You see what they hold before it is installed.
  </p>
  <ul class="card" aria-label="Sources">
    {#each sources as source (source)}<li>
        <span class="grow selectable">{library.withTilde(source)}</span>
      </li>{/each}
  </ul>
  <FetchProgress />
</Modal>
