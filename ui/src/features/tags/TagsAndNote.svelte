<script lang="ts">
  import { StickyNote, Tag, X } from "lucide";
  import type { Detail } from "../../api";
  import Icon from "../../parts/Icon.svelte";
  import { tryChange } from "../../shared/changes";
  import { noteDialog, tagDialog } from "./dialogs";

  const { detail, onchoose }: { detail: Detail; onchoose: (tag: string) => void } = $props();
  const { id, note, bundle } = $derived(detail);
  const own = $derived((detail.skill ?? bundle).tags);
</script>

<div class="cluster" role="group" aria-label="Tags and note">
  {#each own as tag (tag)}
    <span class="badge accent tag">
      <button title="Show all with this tag" onclick={() => onchoose(tag)}>#{tag}</button>
      <button
        aria-label="Remove the tag {tag}"
        onclick={() => tryChange({ kind: "untag", ids: [id], tags: [tag] })}
      >
        <Icon shape={X} size={11} />
      </button>
    </span>
  {/each}
  {#each bundle.tags.filter((tag) => !own.includes(tag)) as tag (tag)}
    <button class="badge" title="Its bundle has this tag" onclick={() => onchoose(tag)}>#{tag}</button>
  {/each}
  <button class="add small" onclick={() => tagDialog.open({ ids: [id] })}>
    <Icon shape={Tag} size={12} />Add tag
  </button>
  <button class="add small" onclick={() => noteDialog.open({ id, note })}>
    <Icon shape={StickyNote} size={12} />{note === null ? "Add note" : "Edit note"}
  </button>
</div>
{#if note !== null}<p class="note selectable">{note}</p>{/if}

<style>
  .tag,
  .tag button,
  .add {
    display: inline-flex;
    align-items: center;
    gap: 4px;
  }
  .add {
    margin-right: 6px;
  }
  .add:hover {
    color: var(--text);
  }
  .note {
    max-height: 9em;
    padding-left: 10px;
    overflow-y: auto;
    border-left: 3px solid var(--line-strong);
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
</style>
