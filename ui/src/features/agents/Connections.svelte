<script lang="ts">
  import type { Agent } from "../../api";
  import { library } from "../../shared/library.svelte";
  import AgentRow from "./AgentRow.svelte";

  let query = $state("");

  const agents = $derived(library.overview?.agents ?? []);
  const isHere = (agent: Agent): boolean => agent.detected || agent.connected || agent.custom;
  const absent = $derived(agents.filter((agent) => !isHere(agent)));
  const others = $derived(
    absent.filter((agent) => `${agent.id} ${agent.name}`.toLowerCase().includes(query.trim().toLowerCase())),
  );
</script>

<section class="stack">
  <h2>On this machine</h2>
  <ul class="card">
    {#each agents.filter(isHere) as agent (agent.id)}
      <AgentRow {agent} />
    {:else}
      <li class="soft">
        No agents were found on this machine. Connect one from the list below, or add your own.
      </li>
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
      <li class="soft">No other agent matches your search.</li>
    {/each}
  </ul>
</section>
