<!-- Shows where real copies of skills would go in a project, and makes them. -->
<script lang="ts">
  import FailureNotice from "../../parts/FailureNotice.svelte";
  import Modal from "../../parts/Modal.svelte";
  import { applyChange, sendChange } from "../../shared/changes";
  import { library } from "../../shared/library.svelte";
  import { load } from "../../shared/loader.svelte";
  import { listed } from "../../shared/words";

  const SHOWN = 8;

  const { folder, ids }: { folder: string; ids: string[] } = $props();

  let other = $state("");

  const others = $derived(library.overview?.agents.filter(({ connected }) => !connected) ?? []);
  const agents = $derived(other ? [other] : []);
  const preview = load(() => sendChange({ kind: "vendor_in_project", folder, ids, agents }, "preview"));
  const created = $derived([
    ...new Set(
      preview.value?.changes.flatMap(({ action, path }) => (action === "create" ? folderOf(path) : [])),
    ),
  ]);

  /** The folder of the copy that a new file is in, from the top of the project. */
  function folderOf(path: string): string {
    return path.slice(folder.length + 1).replace(/(skills?[/\\][^/\\]+).*/, "$1");
  }
</script>

<Modal
  title="Copy {listed(ids)} into the project?"
  action={{
    label: "Copy",
    isDisabled: preview.failure !== undefined,
    run: () => applyChange({ kind: "vendor_in_project", folder, ids, agents }),
  }}
>
  <p class="soft">
    Once you commit the copy, everyone who clones the project has it, with or without Skillkeep. It takes the
    place of the link and of the entry in skillkeep.lock, and updates in your library do not reach it.
  </p>
  <label class="field">
    Copy it for your connected agents, and for
    <select class="input" name="agent" onchange={(event) => (other = event.currentTarget.value)}>
      <option value="">No other agent</option>
      {#each others as { id, name } (id)}<option value={id}>{name}</option>{/each}
    </select>
  </label>
  <FailureNotice failure={preview.failure} />
  {#if created.length > 0 && !preview.failure}
    <ul class="card" aria-label="New in the project">
      {#each created.slice(0, SHOWN) as path (path)}<li>{path}</li>{/each}
      {#if created.length > SHOWN}<li class="soft">and {created.length - SHOWN} more</li>{/if}
    </ul>
  {/if}
</Modal>
