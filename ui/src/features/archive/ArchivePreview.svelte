<script lang="ts">
  import { commands } from "../../api";
  import FailureNotice from "../../parts/FailureNotice.svelte";
  import FileBrowser from "../../parts/FileBrowser.svelte";
  import { load } from "../../shared/loader.svelte";

  const { id }: { id: string } = $props();
  const files = load(() => commands.archivedFiles(id));

  let file = $derived(files.value?.find((entry) => entry.path.toUpperCase() === "SKILL.MD")?.path ?? null);
</script>

<div>
  <FailureNotice failure={files.failure} />
  {#if files.value}<FileBrowser
      files={files.value.filter(({ path }) => path !== ".archive-meta.json")}
      bind:file
      read={(path) => commands.readArchivedFile(id, path)}
    />{/if}
</div>

<style>
  div {
    width: 100%;
    max-height: 380px;
    padding: 12px 4px 4px;
    overflow-y: auto;
    border-top: 1px solid var(--line);
  }
</style>
