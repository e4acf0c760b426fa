<script lang="ts">
  import { onDestroy } from "svelte";
  import { SvelteSet } from "svelte/reactivity";
  import { commands, type Offer, type StageRequest } from "../../api";
  import Modal from "../../parts/Modal.svelte";
  import { wordsOf } from "../../shared/search";
  import { counted, sentence } from "../../shared/words";
  import { stageSource } from "./actions";
  import FetchProgress from "./FetchProgress.svelte";

  const { request, offers }: { request: StageRequest & { source: string }; offers: Offer[] } = $props();

  let query = $state("");

  const ticked = new SvelteSet<string>();
  const matching = $derived(
    offers.filter(({ name, description, skills }) => {
      const text = [name, description, ...skills.map((skill) => skill.name)].join(" ").toLowerCase();
      return wordsOf(query).every((word) => text.includes(word));
    }),
  );
  const available = $derived(matching.filter((offer) => offer.refusal === null).map((offer) => offer.name));
  const hasAll = $derived(available.every((name) => ticked.has(name)));

  function tick(names: string[], on: boolean): void {
    for (const name of names) {
      if (on) ticked.add(name);
      else ticked.delete(name);
    }
  }

  onDestroy(() => void commands.cancelFetch());
</script>

<Modal
  title="Choose from {counted(offers.length, 'plugin')}"
  action={{
    label: ticked.size > 0 ? `Review ${ticked.size}` : "Review",
    isDisabled: ticked.size === 0,
    run: () => stageSource({ ...request, select: [...ticked] }),
  }}
>
  <div class="cluster">
    <input
      class="input grow"
      aria-label="Search the source"
      placeholder="Search"
      spellcheck="false"
      data-autofocus
      bind:value={query}
    />
    <button type="button" class="button" onclick={() => tick(available, !hasAll)}>
      {hasAll ? "Select none" : "Select all"}
    </button>
  </div>
  <FetchProgress />
  <div class="card">
    {#each matching as offer, position (position)}
      <label>
        <input
          type="checkbox"
          name={offer.name}
          checked={ticked.has(offer.name)}
          disabled={offer.refusal !== null}
          onchange={(event) => tick([offer.name], event.currentTarget.checked)}
        />
        <span class="grow">
          {offer.name}
          <span class="small clip about" title={offer.refusal ?? offer.description}>
            {offer.refusal ? sentence(offer.refusal) : offer.description}
          </span>
        </span>
        {#if offer.skills.length > 0}<span class="small count">
            {counted(offer.skills.length, "skill")}
          </span>{/if}
      </label>
    {:else}
      <p class="soft">No plugin matches your search.</p>
    {/each}
  </div>
</Modal>

<style>
  .cluster {
    flex-wrap: nowrap;
  }
  .card {
    overflow-y: auto;
  }
  .about {
    display: block;
  }
  .count {
    white-space: nowrap;
  }
</style>
