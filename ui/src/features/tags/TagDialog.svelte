<script lang="ts">
  import Modal from "../../parts/Modal.svelte";
  import { applyChange } from "../../shared/changes";
  import { library } from "../../shared/library.svelte";
  import { listed } from "../../shared/words";

  const { ids }: { ids: string[] } = $props();

  let typed = $state("");

  const tags = $derived(typed.split(/[\s,]+/).filter(Boolean));
  const others = $derived(
    [...library.index.tagged]
      .filter(([tag, having]) => !tags.includes(tag) && !ids.every((id) => having.includes(id)))
      .map(([tag]) => tag),
  );
</script>

<Modal
  title="Tag {listed(ids)}"
  action={{ label: "Add", isDisabled: tags.length === 0, run: () => applyChange({ kind: "tag", ids, tags }) }}
>
  <label class="field">
    Tags, with spaces between them
    <input
      class="input"
      name="tags"
      placeholder="work client-a"
      spellcheck="false"
      autocomplete="off"
      data-autofocus
      bind:value={typed}
    />
  </label>
  {#if others.length > 0}
    <div class="cluster" role="group" aria-label="Your tags">
      {#each others as tag (tag)}
        <button type="button" class="badge" onclick={() => (typed = `${[...tags, tag].join(" ")} `)}>
          #{tag}
        </button>
      {/each}
    </div>
  {/if}
</Modal>
