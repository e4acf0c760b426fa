<script lang="ts">
  import { untrack } from "svelte";
  import type { Request } from "../../api";
  import FolderField from "../../parts/FolderField.svelte";
  import Modal from "../../parts/Modal.svelte";
  import { applyChange } from "../../shared/changes";
  import { lastPart, listed } from "../../shared/words";

  const { ids }: { ids: string[] } = $props();

  /** The one thing that is exported, or else the bundle of the first, in the form that every agent accepts. */
  function suggestedName([first = "", ...others]: string[]): string {
    const own = others.length === 0 ? lastPart(first) : (first.split("/")[0] ?? "");
    return (own.toLowerCase().match(/[a-z0-9]+/g) ?? []).join("-");
  }

  let name = $state(untrack(() => suggestedName(ids)));
  let version = $state("");
  let folder = $state("~");
  let isZip = $state(false);

  const to = $derived(`${folder.trim().replace(/[/\\]+$/, "")}/${name.trim()}${isZip ? ".zip" : ""}`);
  const isComplete = $derived(name.trim() !== "" && /^(~|[/\\]|[a-z]:)/i.test(folder.trim()));
  const request: Request = $derived({
    kind: "export",
    ids,
    plugin: { to, name: name.trim(), version: version.trim() || null },
  });
</script>

<Modal
  title="Export as a plugin"
  action={{ label: "Export", run: () => applyChange(request), isDisabled: !isComplete }}
>
  <p class="soft">
    The plugin will have {listed(ids.map(lastPart))}. Other people can install it with Skillkeep or straight
    into their agent.
  </p>
  <div class="pair">
    <label class="field grow">
      Name
      <input
        class="input"
        name="name"
        spellcheck="false"
        autocomplete="off"
        data-autofocus
        bind:value={name}
      />
    </label>
    <label class="field">
      Version
      <input class="input" name="version" placeholder="Optional" autocomplete="off" bind:value={version} />
    </label>
  </div>
  <FolderField
    label="Save in"
    placeholder="~/projects"
    prompt="Choose where to save the plugin"
    bind:value={folder}
  />
  <div class="card">
    <label>
      <input type="checkbox" name="zip" bind:checked={isZip} />
      <span class="grow">Make a zip file instead of a folder</span>
    </label>
  </div>
  <p class="small">
    {isComplete ? `This makes ${to}.` : "Give the plugin a name, and the full path of a folder."}
  </p>
</Modal>

<style>
  .pair {
    display: flex;
    gap: 8px;
  }
</style>
