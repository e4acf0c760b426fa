<script lang="ts">
  import type { AgentCost, Budget, Cost, PartsCost } from "../../api";
  import Switch from "../../parts/Switch.svelte";
  import { flip } from "../../shared/changes";
  import { library } from "../../shared/library.svelte";
  import { counted, listed } from "../../shared/words";
  import BudgetBar from "./BudgetBar.svelte";
  import { healthPage } from "./page.svelte";
  import { shareOf } from "./words";

  const FIRST_BATCH = 15;
  const UNITS = { bundles: "bundle", skills: "skill", parts: "part" } as const;
  type Unit = keyof typeof UNITS;

  const { budget }: { budget: Budget } = $props();

  let unit: Unit = $state("bundles");
  let shown = $state(FIRST_BATCH);

  const units = $derived<Unit[]>(
    budget.parts.length > 0 ? ["bundles", "skills", "parts"] : ["bundles", "skills"],
  );
  const items = $derived(budget[unit]);
  const largest = $derived(Math.max(items[0]?.listing.characters ?? 0, 1));
  const widest = $derived(
    Math.max(1, ...budget.agents.flatMap((agent) => [agent.counted.characters, agent.budget ?? 0])),
  );
  const amount = ({ characters, tokens }: Cost): string =>
    `${counted(characters, "character")}, about ${counted(tokens, "token")}`;

  function aboutList({ skills, outside, built_in: own, counted: whole, budget: limit }: AgentCost): string {
    const contents = [
      `${counted(skills, "skill")} of the library`,
      outside > 0 && `${outside} from elsewhere`,
      own.characters > 0 && "the built-in ones",
    ];
    const room =
      limit === null
        ? "No limit is known for this agent."
        : `That is ${shareOf(whole.characters, limit)} of ${counted(limit, "character")}${whole.characters > limit ? ", so some skills no longer start by themselves" : ""}.`;
    return `The list of ${listed(contents.filter((words) => words !== false))} has ${amount(whole)}. ${room}`;
  }

  function aboutParts({
    rules,
    subagents,
    commands,
    listing,
    uncounted_servers: servers,
  }: PartsCost): string {
    const kinds = Object.entries({ rule: rules, subagent: subagents, command: commands })
      .filter(([, number]) => number > 0)
      .map(([noun, number]) => counted(number, noun));
    return [
      kinds.length > 0 && `Its parts, ${listed(kinds)}, take ${amount(listing)}.`,
      servers > 0 && `The tools of ${counted(servers, "MCP server")} are not counted.`,
    ]
      .filter(Boolean)
      .join(" ");
  }
</script>

<section class="stack">
  <h2>Loaded in every conversation</h2>
  <ul class="card" aria-label="Agents' budgets">
    {#each budget.agents as agent (agent.agent)}
      {const limit = $derived(agent.budget)}
      <li>
        <span class="name clip">{agent.name}</span>
        <div class="grow">
          <BudgetBar length={agent.counted.characters} {limit} scale={widest} />
          <p class="small">{aboutList(agent)}</p>
          {#each agent.projects as { name, path, counted: there } (path)}
            <p class="small">
              In {name}: {amount(there)}{limit === null ? "" : `, ${shareOf(there.characters, limit)}`}.
            </p>
          {/each}
          {#if aboutParts(agent.parts)}<p class="small">{aboutParts(agent.parts)}</p>{/if}
        </div>
        {#if [agent, ...agent.projects].some((list) => list.counted.characters > (limit ?? Infinity))}
          <button class="button" aria-label="Trim for {agent.name}" onclick={() => healthPage.show("trim")}>
            Trim…
          </button>
        {/if}
      </li>
    {:else}
      <li class="soft">No agent is connected.</li>
    {/each}
  </ul>
</section>
<section class="stack">
  <div class="cluster">
    <h2 class="grow">What uses the most context</h2>
    {#each units.filter((other) => other !== unit) as other (other)}
      <button class="link" onclick={() => (unit = other)}>By {UNITS[other]}</button>
    {/each}
  </div>
  <ul class="card" aria-label="What uses the most context">
    {#each items.slice(0, shown) as { id, enabled, listing, invoked } (id)}
      <li title="Always loaded: {amount(listing)}. When used: {amount(invoked)}.">
        <span class={["name", "clip", { soft: !enabled }]}>{id}</span>
        <div class="grow track">
          <div class={["bar", { off: !enabled }]} style:width="{(100 * listing.characters) / largest}%"></div>
        </div>
        <span class="figures small">
          {listing.tokens.toLocaleString("en")} tokens, {invoked.tokens.toLocaleString("en")} more if used
        </span>
        <Switch on={library.isOn(id)} muted={!enabled} label={id} onflip={(on) => flip([id], on)} />
      </li>
    {:else}
      <li class="soft">The library has no {unit === "parts" ? "parts" : "skills"}.</li>
    {/each}
    {#if items.length > shown}<li>
        <button class="link" onclick={() => (shown += 100)}>Show more ({items.length} in all)</button>
      </li>{/if}
  </ul>
</section>
{#each Object.entries(budget.hooks) as [event, hooks] (event)}
  <section class="stack">
    <h2>Hooks on {event}</h2>
    <ul class="card">
      {#each hooks as { bundle, matcher, action, approved }, position (position)}
        <li>
          <span class="name clip">{bundle}</span>
          <code class="grow clip small" title={action}>{matcher ? `(${matcher}) ` : ""}{action}</code>
          {#if !approved}<span class="badge">not approved</span>{/if}
        </li>
      {/each}
    </ul>
  </section>
{/each}

<style>
  .card > li {
    min-height: 34px;
  }
  .name {
    flex: none;
    width: 30%;
  }
  .track {
    margin: 4px 0;
  }
  .bar {
    height: 8px;
    border-radius: 4px;
    background: var(--accent);
  }
  .off {
    background: var(--track);
  }
  .figures {
    flex: none;
    width: 200px;
    text-align: right;
  }
</style>
