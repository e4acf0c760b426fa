<!-- What is between the search and the list: the filters, the tags, and the heading of the column of uses. -->
<script lang="ts">
  import Switch from "../../parts/Switch.svelte";
  import { flip } from "../../shared/changes";
  import { library } from "../../shared/library.svelte";
  import { profilesDialog } from "../profiles/dialogs";
  import { counts, DAYS } from "../usage/counts.svelte";
  import { skillList } from "./list.svelte";
  import type { Order } from "./rows";

  const NEXT: Record<Order, Order> = { name: "most_used", most_used: "least_used", least_used: "name" };
  const ARROWS: Record<Order, string> = { name: "↕", most_used: "↓", least_used: "↑" };
  const ORDERS: Record<Order, string> = {
    name: "not sorted",
    most_used: "most first",
    least_used: "fewest first",
  };

  const profile = $derived(library.overview?.profiles.find(({ active }) => active));
  const filters = $derived([
    { filter: "all", label: "All" },
    { filter: "on", label: "On" },
    { filter: "off", label: "Off" },
    { filter: "unused", label: "Unused" },
    {
      filter: "attention",
      label: `Attention${library.index.attention.size ? ` ${library.index.attention.size}` : ""}`,
    },
  ] as const);
  const tagged = $derived(skillList.tag === null ? undefined : library.index.tagged.get(skillList.tag));
</script>

<div class="cluster" role="group" aria-label="Filter">
  {#each filters as { filter, label } (filter)}
    <button
      class="filter"
      aria-pressed={skillList.filter === filter}
      onclick={() => (skillList.filter = filter)}
    >
      {label}
    </button>
  {/each}
  <button class="filter profiles clip" onclick={() => profilesDialog.open()}>
    {profile ? `Profile: ${profile.name}` : "Profiles"}
  </button>
</div>
{#if library.index.tagged.size > 0 || counts.isOn}
  <div class="columns">
    <div class="cluster tags grow" role="group" aria-label="Tags">
      {#each library.index.tagged.keys() as tag (tag)}
        <button
          class="filter"
          aria-pressed={skillList.tag === tag}
          onclick={() => (skillList.tag = skillList.tag === tag ? null : tag)}
        >
          #{tag}
        </button>
      {/each}
    </div>
    {#if counts.isOn}
      <button
        class={["filter", { sorted: skillList.order !== "name" }]}
        aria-label="Uses in {DAYS} days, {ORDERS[skillList.order]}"
        title="Sort by the uses in the last {DAYS} days"
        onclick={() => (skillList.chosenOrder = NEXT[skillList.order])}
      >
        Uses {ARROWS[skillList.order]}
      </button>
    {/if}
    <div class="switch">
      {#if tagged}
        <Switch
          on={tagged.every((id) => library.isOn(id))}
          label="Everything tagged {skillList.tag}"
          onflip={(on) => flip(tagged, on)}
        />
      {/if}
    </div>
  </div>
{/if}

<style>
  .cluster {
    gap: 2px 0;
  }
  .filter {
    padding: 2px 6px;
    border-radius: 11px;
    color: var(--text-soft);
    font-size: 12px;
    white-space: nowrap;
  }
  .filter[aria-pressed="true"],
  .sorted {
    background: var(--pressed);
    color: var(--text);
  }
  .profiles {
    max-width: 140px;
    margin-left: auto;
  }
  .columns {
    display: flex;
    align-items: center;
    gap: 6px;
    margin-top: -3px;
  }
  .tags {
    max-height: 68px;
    overflow-y: auto;
  }
  .tags .filter {
    outline-offset: -2px;
  }
  .switch {
    display: flex;
    flex: none;
    width: 34px;
  }
</style>
