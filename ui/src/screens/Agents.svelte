<script lang="ts">
  import type { Agent } from "../api";
  import { Plus } from "../parts/icons";
  import Page from "../parts/Page.svelte";
  import { perform } from "../state/changes";
  import { library } from "../state/library.svelte";
  import { navigation } from "../state/navigation.svelte";
  import AgentRow from "./AgentRow.svelte";

  let query = $state("");

  const agents = $derived(library.overview?.agents ?? []);
  const isHere = (agent: Agent): boolean => agent.detected || agent.connected || agent.custom;
  const absent = $derived(agents.filter((agent) => !isHere(agent)));
  const others = $derived(
    absent.filter((agent) => `${agent.id} ${agent.name}`.toLowerCase().includes(query.trim().toLowerCase())),
  );
</script>

<Page
  title="Agents"
  text="A connected agent gets a link to every enabled skill. Nothing else in its folder is touched."
>
  {#snippet actions()}
    <button
      class="button quiet"
      title="Take in the skills that your agents already have"
      onclick={() => (navigation.dialog = { kind: "import" })}
    >
      Import…
    </button>
    <button
      class="button quiet"
      title="Remove all our links and make them afresh"
      onclick={() => perform({ kind: "remount" })}
    >
      Rebuild links
    </button>
    <button class="button" onclick={() => (navigation.dialog = { kind: "agent", agent: null })}>
      <Plus size={14} />Add agent
    </button>
  {/snippet}
  <section class="stack">
    <h2>On this machine</h2>
    <ul class="card">
      {#each agents.filter(isHere) as agent (agent.id)}
        <AgentRow {agent} />
      {:else}
        <li class="soft">None was found. Connect one of those below, or add your own.</li>
      {/each}
    </ul>
  </section>
  <section class="stack">
    <h2>{absent.length} other agents</h2>
    <input
      class="input"
      aria-label="Search other agents"
      placeholder="Search"
      spellcheck="false"
      bind:value={query}
    />
    <ul class="card">
      {#each others as agent (agent.id)}
        <AgentRow {agent} />
      {:else}
        <li class="soft">No other agent matches.</li>
      {/each}
    </ul>
  </section>
</Page>
