<script lang="ts">
  import type { StagedItem } from "../../api";
  import { library } from "../../shared/library.svelte";
  import ClashChoice from "./ClashChoice.svelte";
  import { answer, answersTo, isDecided } from "./clashes.svelte";

  const { stage, item }: { stage: string; item: StagedItem } = $props();

  const clashes = $derived(item.changes.flatMap((change) => change.clashes));
  const decided = $derived(clashes.filter((clash) => isDecided(stage, clash)).length);

  /** Drafts are not watched, so the review is read again when the user comes back from their editor. */
  function readDrafts(): void {
    if (clashes.some(({ id }) => answersTo(stage)[id] === "edited")) library.markChanged();
  }
</script>

<svelte:window onfocus={readDrafts} />

{#if clashes.length > 0}
  <section class="stack" aria-label="Clashes">
    <div class="cluster">
      <h2 class="grow">Clashes with your edits: {decided} of {clashes.length} decided</h2>
      {#if clashes.length > 1}
        <button class="button quiet" onclick={() => answer(stage, clashes, "mine")}>Keep all mine</button>
        <button class="button quiet" onclick={() => answer(stage, clashes, "theirs")}>Take all theirs</button>
      {/if}
    </div>
    <p class="small">Your other edits are kept. The side that you do not choose goes to the archive.</p>
    {#each item.changes as { path, clashes: own } (path)}
      {#each own as clash (clash.id)}<ClashChoice {stage} name={item.name} {path} {clash} />{/each}
    {/each}
  </section>
{/if}
