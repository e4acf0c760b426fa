<script lang="ts">
  import { untrack } from "svelte";
  import type { Agent } from "../../api";
  import FolderField from "../../parts/FolderField.svelte";
  import Modal from "../../parts/Modal.svelte";
  import Notice from "../../parts/Notice.svelte";
  import { applyChange, tryChange } from "../../shared/changes";
  import { dialogs } from "../../shared/dialogs.svelte";
  import { library } from "../../shared/library.svelte";

  /** Null adds an agent. */
  const { agent }: { agent: Agent | null } = $props();

  let name = $state("");
  let folder = $state(untrack(() => library.withTilde(agent?.path ?? "")));

  const id = $derived(
    agent?.id ??
      name
        .toLowerCase()
        .split(/[^\p{L}\p{N}]+/u)
        .filter(Boolean)
        .join("-"),
  );

  const existing = $derived(agent ? undefined : library.overview?.agents.find((known) => known.id === id));

  function reset(): void {
    void tryChange({ kind: "set_agent", id, folder: null, name: null });
    dialogs.close();
  }

  const save = (): Promise<unknown> =>
    applyChange({ kind: "set_agent", id, folder: folder.trim(), name: agent ? null : name.trim() });
</script>

<Modal
  title={agent ? `Folder of ${agent.name}` : "Add an agent"}
  action={{
    label: agent ? "Save" : "Add",
    run: save,
    isDisabled: !id || existing !== undefined || !folder.trim(),
  }}
>
  {#if !agent}
    <label class="field">
      Name <input class="input" name="name" autocomplete="off" data-autofocus bind:value={name} />
    </label>
  {/if}
  {#if existing}<Notice
      text="{existing.name} is in the list already. You can change its folder there."
    />{/if}
  <FolderField
    label="Folder that the agent loads skills from"
    placeholder="~/.my-agent/skills"
    prompt="Choose the agent's skills folder"
    bind:value={folder}
  />
  {#snippet extraButtons()}
    {#if agent?.custom}<button type="button" class="button" onclick={reset}>Forget this folder</button>{/if}
  {/snippet}
</Modal>
