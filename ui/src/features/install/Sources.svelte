<script lang="ts">
  import { RefreshCw, X } from "lucide";
  import { commands, type KnownSource } from "../../api";
  import Icon from "../../parts/Icon.svelte";
  import { library } from "../../shared/library.svelte";
  import { toasts } from "../../shared/toasts.svelte";
  import { counted, sentence, when } from "../../shared/words";
  import { discover } from "./discover.svelte";
  import { fetching } from "./fetching.svelte";
  import { shortSource } from "./words";

  const { sources }: { sources: KnownSource[] } = $props();

  let showsSuggestions = $state(false);

  const added = $derived(sources.filter((source) => source.added));
  const suggested = $derived(sources.filter((source) => !source.added));

  async function add(source: string): Promise<void> {
    const recorded = await fetching.track(() => commands.addSource(source)).catch(toasts.fail);
    if (recorded && source === discover.newSource) discover.newSource = "";
  }

  function submit(event: Event): void {
    event.preventDefault();
    void add(discover.newSource);
  }
</script>

<section class="stack" aria-label="Sources">
  <div class="cluster">
    <h2 class="grow">Sources</h2>
    {#if added.length > 0 && suggested.length > 0}
      <button
        class="link"
        aria-expanded={showsSuggestions}
        onclick={() => (showsSuggestions = !showsSuggestions)}
      >
        {showsSuggestions ? "Hide suggestions" : "Suggestions"}
      </button>
    {/if}
  </div>
  <ul class="card">
    {#each added as { source, offers, fetched_at: fetchedAt, error } (source)}
      {const name = $derived(library.withTilde(shortSource(source)))}
      <li>
        <div class="grow">
          <span class="selectable">{name}</span>
          <span class="small">
            {fetchedAt ? `${counted(offers, "plugin")} · ${when(fetchedAt)}` : "not fetched yet"}
          </span>
          {#if error}<p class="small error">{sentence(error.message)}</p>{/if}
        </div>
        <button
          class="button quiet square"
          aria-label="Refresh {name}"
          title="Fetch this source's list of plugins again"
          onclick={() => fetching.track(() => commands.refreshSources([source])).catch(toasts.fail)}
        >
          <Icon shape={RefreshCw} />
        </button>
        <button
          class="button quiet square"
          aria-label="Remove {name}"
          title="Remove this source. What you installed from it stays in the library."
          onclick={() => commands.removeSource(source).then(() => library.markChanged(), toasts.fail)}
        >
          <Icon shape={X} />
        </button>
      </li>
    {/each}
    {#each added.length === 0 || showsSuggestions ? suggested : [] as { source, description } (source)}
      <li>
        <div class="grow">
          {shortSource(source)}
          <p class="small">{description}</p>
        </div>
        <button class="button" aria-label="Add {shortSource(source)}" onclick={() => add(source)}>Add</button>
      </li>
    {/each}
    <li>
      <form class="grow" onsubmit={submit}>
        <input
          class="input grow"
          name="new-source"
          aria-label="A source to add"
          placeholder="A marketplace, repository, site, feed or folder"
          spellcheck="false"
          bind:value={discover.newSource}
        />
        <button class="button" disabled={discover.newSource.trim() === ""}>Add source</button>
      </form>
    </li>
  </ul>
  {#if added.length === 0}<p class="small">Nothing is fetched until you add a source.</p>{/if}
</section>

<style>
  form {
    display: flex;
    gap: 8px;
  }
  .error {
    color: var(--warning);
  }
</style>
