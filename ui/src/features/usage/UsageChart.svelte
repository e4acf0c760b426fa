<!-- The uses of one skill, command, subagent or bundle, day by day. -->
<script lang="ts">
  import { commands, type ItemUsage } from "../../api";
  import FailureNotice from "../../parts/FailureNotice.svelte";
  import { library } from "../../shared/library.svelte";
  import { load } from "../../shared/loader.svelte";
  import { counted, lastPart, sentence, when } from "../../shared/words";
  import { counts, DAYS } from "./counts.svelte";
  import { talliesOf } from "./tallies";

  const { id }: { id: string } = $props();

  const usage = load(() => {
    void counts.usage;
    return commands.usage(id, DAYS);
  });
  const items = $derived(usage.value?.items ?? []);
  const tally = $derived(talliesOf(items).get(id));
  const sum = (of: (item: ItemUsage) => number): number => items.reduce((all, item) => all + of(item), 0);
  const daily = $derived([...Array(DAYS).keys()].map((day) => sum((item) => item.daily[day] ?? 0)));
  const most = $derived(Math.max(...daily, 1));
  const [byUser, byModel] = $derived([sum((item) => item.by_user), sum((item) => item.by_model)]);

  /** "Codex 3, Claude Code 1", the largest first. */
  function shares(field: "agents" | "projects", nameOf: (key: string) => string): string {
    const keys = [...new Set(items.flatMap((item) => Object.keys(item[field])))];
    const each = keys.map((key) => ({ key, uses: sum((item) => item[field][key] ?? 0) }));
    each.sort((one, other) => other.uses - one.uses);
    return each.map(({ key, uses }) => `${nameOf(key)} ${uses}`).join(", ");
  }

  function dayAt(position: number): string {
    const ago = DAYS - 1 - position;
    return ago === 0 ? "in the last day" : `${counted(ago, "day")} ago`;
  }
</script>

<FailureNotice failure={usage.failure} />
{#if tally}
  <section aria-label="Usage">
    <div class="grow">
      {#if tally.uses}
        <h2>{counted(tally.uses, "use")} in {DAYS} days</h2>
        {#if byUser + byModel > 0}<p class="small">You started {byUser}, and a model {byModel}.</p>{/if}
        <p class="small">Agents: {shares("agents", library.agentName)}.</p>
        {#if shares("projects", lastPart)}<p class="small">Projects: {shares("projects", lastPart)}.</p>{/if}
      {:else if tally.uses === 0}
        <h2>Unused for {DAYS} days</h2>
      {:else}
        <h2>Its use is not known</h2>
        <p class="small">{sentence(items.find((item) => item.uses === null)?.unknown_because ?? "")}</p>
      {/if}
      {#if tally.lastUsed}<p class="small">Last use: {when(tally.lastUsed)}.</p>{/if}
    </div>
    {#if tally.uses}
      <div class="chart" role="img" aria-label="Uses on each of the last {DAYS} days, at most {most}">
        {#each daily as uses, position (position)}
          <span
            class={{ used: uses > 0 }}
            style:height="{(100 * uses) / most}%"
            title="{counted(uses, 'use')} {dayAt(position)}"
          ></span>
        {/each}
      </div>
    {/if}
  </section>
{/if}

<style>
  section {
    display: flex;
    align-items: center;
    gap: 16px;
    padding: 9px 12px;
    border-radius: var(--radius);
    background: var(--surface-sunken);
  }
  .chart {
    display: flex;
    flex: 0 1 210px;
    align-items: end;
    gap: 2px;
    max-width: 45%;
    height: 44px;
  }
  .chart span {
    flex: 1;
    min-height: 2px;
    border-radius: 1px;
    background: var(--line-strong);
  }
  .chart .used {
    min-height: 4px;
    background: var(--accent);
  }
</style>
