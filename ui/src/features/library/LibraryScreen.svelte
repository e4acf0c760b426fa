<script lang="ts">
  import { Library, Plus, Search } from "lucide";
  import { untrack } from "svelte";
  import Empty from "../../parts/Empty.svelte";
  import Icon from "../../parts/Icon.svelte";
  import KindFilter from "../../parts/KindFilter.svelte";
  import Notice from "../../parts/Notice.svelte";
  import { shortcutLabel } from "../../shared/action";
  import { KINDS } from "../../shared/kinds";
  import type { Lazy } from "../../shared/lazy.svelte";
  import { library } from "../../shared/library.svelte";
  import { navigation } from "../../shared/navigation.svelte";
  import { counted } from "../../shared/words";
  import { importDialog } from "../import/dialogs";
  import { counts, DAYS } from "../usage/counts.svelte";
  import { startCountingDialog } from "../usage/dialogs";
  import { showLibraryFolder } from "./actions";
  import { newSkillDialog } from "./dialogs";
  import { skillList } from "./list.svelte";
  import ListFilters from "./ListFilters.svelte";
  import { idAfterRename } from "./renames";
  import { rowsOf } from "./rows";
  import SkillList from "./SkillList.svelte";

  /** The pane beside the list. It is handed in because it draws on features that depend on this one. */
  const { details }: { details: Lazy<{ ids: string[] }> } = $props();
  let list: SkillList | undefined = $state();

  const bundle = $derived(
    skillList.bundle !== null && library.has(skillList.bundle) ? skillList.bundle : null,
  );
  const rows = $derived(
    rowsOf(library.index, {
      bundle,
      query: skillList.query,
      filter: skillList.filter,
      kind: skillList.kind,
      tag: skillList.tag,
      order: skillList.order,
      collapsed: skillList.collapsed,
      tallies: counts.tallies,
    }),
  );
  const Details = $derived(details.component);
  const selected = $derived(skillList.selection.filter((id) => library.has(id)));
  const summary = $derived.by(() => {
    const { skills, parts, bundles } = library.inventory;
    const off =
      skills.filter((skill) => !skill.enabled).length + parts.filter((part) => !part.enabled).length;
    const contents =
      counted(library.index.count, "skill") +
      (parts.length > 0 ? ` and ${counted(parts.length, "part")}` : "");
    return `${contents} in ${counted(bundles.length, "bundle")}${off ? `, ${off} off` : ""}`;
  });
  const placeholder = $derived(
    ["Search", skillList.kind && `${KINDS[skillList.kind].noun}s`, bundle && `in ${bundle}`]
      .filter(Boolean)
      .join(" "),
  );
  const unreadableBundles = $derived(
    library.inventory.problems.filter((problem) => !library.has(problem.bundle)),
  );

  $effect(() => {
    void library.changeCount;
    if (library.overview) void untrack(() => counts.refresh());
  });

  // A tag goes with the last thing that had it.
  $effect(() => {
    if (skillList.tag !== null && !library.index.tagged.has(skillList.tag)) skillList.tag = null;
  });

  // Acting on several rows must not reach those that a search or filter has since hidden.
  $effect(() => {
    void [skillList.query, skillList.filter, skillList.kind, skillList.tag, skillList.order, bundle];
    untrack(() => {
      if (skillList.selection.length < 2) return;
      const visible = new Set(rows.map((row) => row.id));
      skillList.selection = skillList.selection.filter((id) => visible.has(id));
    });
  });

  // The selection follows a skill that is renamed, by whatever means.
  $effect(() => {
    void library.overview;
    untrack(() => (skillList.selection = skillList.selection.map(idAfterRename)));
  });

  function onSearchKey(event: KeyboardEvent): void {
    if (event.key === "Escape") skillList.query = "";
    if (event.key !== "ArrowDown" && event.key !== "Enter") return;
    event.preventDefault();
    list?.enter();
  }

  function clearFilters(): void {
    skillList.clearFilters();
    skillList.bundle = null;
  }
</script>

<!-- An agent may have been at work while the user was in another window. -->
<svelte:window onfocus={() => counts.isOn && counts.refresh()} />

<h1 class="visually-hidden">Library</h1>
{#if library.overview === null}
  <Empty title={library.view?.error ? "The library cannot be opened" : "Reading the library…"} />
{:else if library.inventory.bundles.length === 0 && unreadableBundles.length === 0}
  <Empty
    icon={Library}
    title="Your library is empty"
    text="Drop a plugin or a skill's folder into {library.withTilde(
      library.view?.library ?? '',
    )}/plugins, and it will appear here."
  >
    <button class="button primary" onclick={() => (navigation.screen = "discover")}>Discover</button>
    <button class="button" onclick={() => importDialog.open()}>Import…</button>
    <button class="button" onclick={() => newSkillDialog.open()}> New skill </button>
    <button class="button" onclick={showLibraryFolder}> Show the folder </button>
  </Empty>
{:else}
  <section class="list" aria-label="Library">
    <header>
      <div class="search">
        <Icon shape={Search} />
        <input
          id="search"
          data-default-focus
          class="input"
          aria-label="Search the library"
          {placeholder}
          spellcheck="false"
          autocomplete="off"
          bind:value={skillList.query}
          onkeydown={onSearchKey}
        />
        <KindFilter bind:kind={skillList.kind} />
        <button class="button" title={shortcutLabel("n")} onclick={() => newSkillDialog.open()}>
          <Icon shape={Plus} />New skill
        </button>
      </div>
      <ListFilters />
    </header>
    {#each unreadableBundles as problem (problem.path)}
      <Notice text={`\`${problem.bundle}\`: ${problem.message}.`} />
    {/each}
    {#if skillList.filter === "unused" && counts.shortRecord}
      <Notice text={counts.shortRecord} />
    {/if}
    {#if rows.length > 0}
      <SkillList bind:this={list} {rows} />
    {:else if skillList.filter === "unused" && !counts.isOn}
      <Empty
        title="Uses are not counted yet"
        text="Skillkeep can tell what you use from the records that your agents keep on this machine."
      >
        <button class="button primary" onclick={() => startCountingDialog.open()}>Count uses…</button>
      </Empty>
    {:else if skillList.filter === "unused"}
      <Empty
        title="Nothing here is known to be unused"
        text={counts.doubt ? `For some, ${counts.doubt}.` : `The counts cover the last ${DAYS} days.`}
      >
        <button class="button" onclick={clearFilters}>Show everything</button>
      </Empty>
    {:else}
      <Empty
        title={skillList.filter === "attention" && !skillList.query && !skillList.kind
          ? "Nothing needs attention"
          : "Nothing matches"}
      >
        <button class="button" onclick={clearFilters}>Show everything</button>
      </Empty>
    {/if}
    <footer class="small">
      <span class="grow clip">{summary}</span>
      {#if library.connectedAgents.length === 0}
        <button class="link" onclick={() => (navigation.screen = "agents")}>Connect an agent</button>
      {/if}
    </footer>
  </section>
  <section class="detail" aria-label="Details">
    {#if selected.length > 0 && Details}
      <Details ids={selected} />
    {:else}
      <Empty
        title="Nothing selected"
        text="Choose a skill or a part to read it. Press Space to switch it on or off, and hold Shift to select several."
      />
    {/if}
  </section>
{/if}

<style>
  section {
    display: flex;
    flex-direction: column;
    min-width: 0;
  }
  .list {
    flex: none;
    width: clamp(300px, 42%, 480px);
    border-right: 1px solid var(--line);
  }
  .detail {
    flex: 1;
  }
  header {
    display: grid;
    gap: 8px;
    padding: 10px 12px 8px;
    border-bottom: 1px solid var(--line);
  }
  .search {
    position: relative;
    display: flex;
    align-items: center;
    gap: 6px;
  }
  .search > :global(svg) {
    position: absolute;
    left: 9px;
    color: var(--text-faint);
  }
  input {
    padding-left: 29px;
    text-overflow: ellipsis;
  }
  footer {
    display: flex;
    gap: 8px;
    padding: 6px 14px;
    border-top: 1px solid var(--line);
  }
</style>
