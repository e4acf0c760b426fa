<script lang="ts">
  import { commands, type Found } from "../../api";
  import FailureNotice from "../../parts/FailureNotice.svelte";
  import Page from "../../parts/Page.svelte";
  import Switch from "../../parts/Switch.svelte";
  import { library } from "../../shared/library.svelte";
  import { load } from "../../shared/loader.svelte";
  import { toasts } from "../../shared/toasts.svelte";
  import { counted, listed, sentence } from "../../shared/words";
  import { checkForUpdates, reviewUpdates, stageSource } from "./actions";
  import { installDialog } from "./dialogs";
  import DirectoryResults from "./DirectoryResults.svelte";
  import { discover } from "./discover.svelte";
  import { countedParts, PART_NOUN } from "./parts";
  import InstalledBadge from "./InstalledBadge.svelte";
  import Sources from "./Sources.svelte";
  import { shortSource, UPDATE_STATUS } from "./words";

  const FIRST_BATCH = 30;
  /** How many matching skills are shown below a plugin, and how many parts. */
  const MEMBERS_SHOWN = 3;

  let shown = $state(FIRST_BATCH);

  const query = $derived(discover.query);
  const sources = load(() => commands.sources());
  const found = load(() => commands.search(query));
  const settings = load(() => commands.settings());
  const hasSources = $derived(sources.value?.some((source) => source.added) ?? false);
  const asksDirectory = $derived(settings.value?.search_directory ?? false);
  const searchLabel = $derived(
    `Search ${[hasSources && "your sources", asksDirectory && "skills.sh"].filter(Boolean).join(" and ")}`,
  );
  const results = $derived(found.value ?? []);
  const attention = $derived(
    [...library.updateChecks.values()].filter((check) => check.status !== "current"),
  );
  const hasInstalls = $derived(
    [...library.inventory.bundles, ...library.inventory.skills].some((item) => item.provenance),
  );

  function about({ source, skills, parts = [], matching_skills, matching_parts }: Found): string {
    const matching = [...matching_skills, ...matching_parts];
    const counts = [skills.length > 0 && counted(skills.length, "skill"), countedParts(parts)];
    const held = matching.length > 0 ? `has ${listed(matching)}` : counts.filter(Boolean).join(", ");
    return [library.withTilde(shortSource(source)), held].filter(Boolean).join(" · ");
  }

  /** The skills and parts that fit best. A skill that is offered by itself is not repeated. */
  function bestMembers(offer: Found): { name: string; description: string | null }[] {
    const skills = offer.matching_skills
      .slice(0, MEMBERS_SHOWN)
      .flatMap((name) => offer.skills.find((skill) => skill.name === name) ?? []);
    const parts = offer.matching_parts
      .slice(0, MEMBERS_SHOWN)
      .flatMap((id) => offer.parts?.find((part) => part.id === id) ?? [])
      .map((part) => ({ ...part, name: `${part.name} (${PART_NOUN[part.kind]})` }));
    return [...skills, ...parts].filter(
      ({ name, description }) => name !== offer.name || description !== offer.description,
    );
  }
</script>

<Page
  title="Discover"
  text="Find plugins and skills. You can review what each one can run before you install it."
>
  {#snippet actions()}
    {#if hasInstalls}<button class="button quiet" onclick={() => checkForUpdates([])}>
        Check for updates
      </button>{/if}
    <button class="button primary" onclick={() => installDialog.open()}> Install from… </button>
  {/snippet}
  {#if attention.length > 0}
    <section class="stack" aria-label="Updates">
      <div class="cluster">
        <h2 class="grow">Updates</h2>
        {#if library.updatable.length > 1}<button
            class="button"
            onclick={() => reviewUpdates(library.updatable)}
          >
            Update all…
          </button>{/if}
      </div>
      <ul class="card">
        {#each attention as { id, status, version, latest_version: latest, error } (id)}
          <li>
            <div class="grow">
              {id}
              <p class="small">
                {error
                  ? sentence(error.message)
                  : version !== latest && latest
                    ? `${version ?? "?"} → ${latest}`
                    : "The files at its source have changed."}
              </p>
            </div>
            {#if status === "update_available"}
              <button class="button" aria-label="Review update of {id}" onclick={() => reviewUpdates([id])}>
                Review update…
              </button>
            {:else}
              <span class="badge warning">{UPDATE_STATUS[status]}</span>
            {/if}
          </li>
        {/each}
      </ul>
    </section>
  {/if}
  <FailureNotice failure={sources.failure ?? found.failure} />
  {#if sources.value}<Sources sources={sources.value} />{/if}
  {#if hasSources || asksDirectory}
    <input
      class="input"
      name="query"
      aria-label={searchLabel}
      placeholder={searchLabel}
      spellcheck="false"
      bind:value={discover.query}
    />
  {/if}
  {#if hasSources}
    <section class="stack" aria-label="Results">
      <ul class="card">
        {#each results.slice(0, shown) as result, position (position)}
          {const { source, name, installed } = $derived(result)}
          <li>
            <div class="grow">
              {name} <span class="small">{about(result)}</span>
              <p class="soft clip" title={result.refusal ?? result.description}>
                {result.refusal ? sentence(result.refusal) : result.description}
              </p>
              {#each bestMembers(result) as member, at (at)}
                <p class="member clip" title={member.description}>
                  {member.name} <span class="small">{member.description}</span>
                </p>
              {/each}
            </div>
            {#if installed === null}
              <button
                class="button"
                aria-label="Install {name}"
                disabled={result.refusal !== null}
                onclick={() => stageSource({ source, select: [name] }).catch(toasts.fail)}
              >
                Install…
              </button>
            {:else if result.has_update}
              <button class="button" aria-label="Update {name}" onclick={() => reviewUpdates([installed])}>
                Update…
              </button>
            {:else}
              <InstalledBadge id={installed} />
            {/if}
          </li>
        {:else}
          <li class="soft">Nothing in your sources matches your search.</li>
        {/each}
        {#if results.length > shown}<li>
            <button class="link" onclick={() => (shown = Infinity)}>Show all {results.length}</button>
          </li>{/if}
      </ul>
    </section>
  {/if}
  {#if settings.value}
    <section class="stack" aria-label="Public directory">
      <div class="cluster">
        <div class="grow">
          <h2>Search skills.sh too</h2>
          <p class="small">
            It is a public directory of skills. While this is on, the words that you type are sent to that
            site.
          </p>
        </div>
        <Switch
          on={asksDirectory}
          label="Search skills.sh too"
          onflip={(on) => commands.setSearchDirectory(on).then(() => library.markChanged(), toasts.fail)}
        />
      </div>
      {#if asksDirectory}<DirectoryResults {query} />{/if}
    </section>
  {/if}
</Page>

<style>
  .member {
    margin-top: 2px;
    padding-left: 10px;
    border-left: 2px solid var(--line);
  }
</style>
