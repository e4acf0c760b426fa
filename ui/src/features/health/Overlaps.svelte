<script lang="ts">
  import { commands, type Overlap } from "../../api";
  import Empty from "../../parts/Empty.svelte";
  import FailureNotice from "../../parts/FailureNotice.svelte";
  import { flip, tryChange } from "../../shared/changes";
  import { library } from "../../shared/library.svelte";
  import { load } from "../../shared/loader.svelte";
  import { skillList } from "../library/list.svelte";
  import { counts } from "../usage/counts.svelte";
  import { usesInWords } from "../usage/tallies";

  const FIRST_BATCH = 20;

  const overlaps = load(() => commands.overlaps());
  let shown = $state(FIRST_BATCH);

  function titleOf({ kind, similarity }: Overlap): string {
    return {
      identical: "The same skill twice",
      versions: "Two versions of one skill",
      alike: `Descriptions that are ${similarity}% alike`,
    }[kind];
  }
</script>

<FailureNotice failure={overlaps.failure} />
{#if overlaps.value?.length === 0}
  <Empty
    title="No two enabled skills overlap"
    text="None is there twice, and no two descriptions say the same."
  />
{:else if overlaps.value}
  <p class="soft">A model picks a skill by its description. With two that say the same, it can only guess.</p>
  {#each overlaps.value.slice(0, shown) as overlap (overlap.ids.join(" "))}
    <section class="stack">
      <h2>{titleOf(overlap)}</h2>
      <ul class="pair">
        {#each overlap.ids as id (id)}
          {const tally = $derived(counts.tallies.get(id))}
          <li>
            <div class="cluster">
              <button class="link grow" onclick={() => skillList.reveal(id)}>{id}</button>
              {#if tally}<span class={["badge", { accent: tally.uses }]}>{usesInWords(tally)}</span>{/if}
            </div>
            <p class="soft selectable">{library.item(id)?.description}</p>
            <div class="cluster">
              <button class="button" aria-label="Switch off {id}" onclick={() => flip([id], false)}>
                Switch off
              </button>
              {#if overlap.kind === "alike"}
                <button
                  class="button quiet"
                  aria-label="Make manual-only: {id}"
                  onclick={() => tryChange({ kind: "set_manual_only", ids: [id], manual: true })}
                >
                  Make manual-only
                </button>
              {/if}
            </div>
          </li>
        {/each}
      </ul>
    </section>
  {/each}
  {#if overlaps.value.length > shown}
    <button class="link" onclick={() => (shown += 50)}>Show more ({overlaps.value.length} in all)</button>
  {/if}
{:else if !overlaps.failure}
  <Empty title="Comparing…" />
{/if}

<style>
  .pair {
    display: grid;
    grid-template-columns: repeat(2, minmax(0, 1fr));
    border: 1px solid var(--line);
    border-radius: var(--radius-large);
  }
  li {
    display: grid;
    grid-template-rows: auto 1fr auto;
    gap: 6px;
    padding: 10px 12px;
    overflow-wrap: anywhere;
  }
  li + li {
    border-left: 1px solid var(--line);
  }
</style>
