<!-- The skills and parts that a project uses, those suggested for it, and a search of the library. -->
<script lang="ts">
  import { SvelteMap } from "svelte/reactivity";
  import { commands, type Project } from "../../api";
  import FailureNotice from "../../parts/FailureNotice.svelte";
  import Message from "../../parts/Message.svelte";
  import Notice from "../../parts/Notice.svelte";
  import Switch from "../../parts/Switch.svelte";
  import { tryChange } from "../../shared/changes";
  import { nounOf } from "../../shared/kinds";
  import { library } from "../../shared/library.svelte";
  import { load } from "../../shared/loader.svelte";
  import { matches, wordsOf } from "../../shared/search";
  import { counted, sentence } from "../../shared/words";
  import { vendorDialog } from "./dialogs";

  const FIRST_BATCH = 8;
  const MAX_FOUND = 50;

  const { project }: { project: Project } = $props();

  let query = $state("");
  let shown = $state(FIRST_BATCH);

  const folder = $derived(project.path);
  const used = $derived(project.items.flatMap((item) => item.used));
  const suggested = load(() => commands.suggest(folder));
  const suggestions = $derived(suggested.value?.suggestions ?? []);
  const found = $derived(
    [
      ...library.inventory.bundles.filter(({ id }) => !library.index.skills.has(id)),
      ...library.inventory.skills,
      ...library.inventory.parts,
    ].filter((item) => matches(item, wordsOf(query))),
  );

  /** Switches on their way to the disk. */
  const pendingFlips = new SvelteMap<string, boolean>();

  $effect(() => {
    void project;
    pendingFlips.clear();
  });

  function isUsed(id: string): boolean {
    const skills = library.index.skillsOf.get(id)?.filter((skill) => skill.status !== "draft") ?? [];
    const contents = [...skills, ...(library.index.partsOf.get(id) ?? [])];
    const hasAll = contents.length > 0 && contents.every((item) => used.includes(item.id));
    return hasAll || used.includes(id) || used.includes(id.split("/")[0] ?? id);
  }

  async function flip(id: string, on: boolean): Promise<void> {
    pendingFlips.set(id, on);
    const report = await tryChange({ kind: on ? "use_in_project" : "drop_from_project", folder, ids: [id] });
    if (!report?.operation) pendingFlips.delete(id);
    library.markChanged();
  }
</script>

{#snippet row(id: string, reason?: string)}
  {const item = $derived(library.item(id))}
  <li>
    <div class="grow">
      <div class="cluster">
        {id}
        {#if item && !library.index.skills.has(id)}<span class="badge">{nounOf(item)}</span>{/if}
        {#if item && !library.isEnabled(item)}<span class="badge">disabled</span>{/if}
        {#if item?.project_only}<span class="badge">projects only</span>{/if}
      </div>
      {#if reason}<p class="small"><Message text={sentence(reason)} /></p>
      {:else}<p class="small clip">{item?.description?.slice(0, 200)}</p>{/if}
    </div>
    {#if isUsed(id) && (library.index.skills.has(id) || library.index.skillsOf.get(id)?.length)}
      <button
        class="button quiet"
        aria-label="Copy in {id}"
        onclick={() => vendorDialog.open({ folder, ids: [id] })}
      >
        Copy in…
      </button>
    {/if}
    <Switch
      on={pendingFlips.get(id) ?? isUsed(id)}
      muted={item && !library.isEnabled(item)}
      label={id}
      onflip={(on) => flip(id, on)}
    />
  </li>
{/snippet}

<input
  class="input"
  name="choose"
  aria-label="Find a skill, part or bundle to use"
  placeholder="Find a skill, part or bundle to use"
  spellcheck="false"
  autocomplete="off"
  bind:value={query}
/>
{#if query.trim()}
  <ul class="card" aria-label="Found">
    {#each found.slice(0, MAX_FOUND) as { id } (id)}{@render row(id)}{:else}<li class="soft">
        Nothing in the library matches your search.
      </li>{/each}
    {#if found.length > MAX_FOUND}<li class="soft">
        Keep typing to narrow down the other {counted(found.length - MAX_FOUND, "result")}.
      </li>{/if}
  </ul>
{:else}
  <section class="stack">
    <h2>In use</h2>
    <ul class="card" aria-label="In use">
      {#each new Set(used) as id (id)}{@render row(id)}{:else}<li class="soft">
          This project uses nothing from the library yet. Search above, or switch on a suggestion.
        </li>{/each}
    </ul>
    {#if project.folders.length > 0}
      <p class="small">
        Its skills are linked into {project.folders.map((path) => path.slice(folder.length + 1)).join(", ")}.
        Commit skillkeep.lock to share them with your team.
      </p>
    {/if}
  </section>
  <section class="stack">
    <div class="cluster">
      <h2 class="grow">Suggested</h2>
      {#each suggested.value?.detected ?? [] as { name, evidence } (name)}<span
          class="badge accent"
          title={evidence.replaceAll("`", "")}
        >
          {name}
        </span>{/each}
    </div>
    <FailureNotice failure={suggested.failure} />
    {#each suggested.value?.problems ?? [] as problem (problem)}<Notice text={sentence(problem)} />{/each}
    {#if suggested.value}
      <ul class="card" aria-label="Suggested">
        {#each suggestions.slice(0, shown) as { id, reason } (id)}{@render row(id, reason)}
        {:else}<li class="soft">
            {suggested.value.detected.length > 0
              ? "The library has no other skills for what this project uses."
              : "Skillkeep did not recognise any framework in this project."}
          </li>{/each}
        {#if suggestions.length > shown}<li>
            <button class="link" onclick={() => (shown += MAX_FOUND)}>
              Show more ({suggestions.length} in all)
            </button>
          </li>{/if}
      </ul>
    {/if}
  </section>
{/if}
