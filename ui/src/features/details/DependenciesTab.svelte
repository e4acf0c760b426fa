<!-- A small graph: who uses this on the left, what it uses on the right. -->
<script lang="ts">
  import { commands, type Edge } from "../../api";
  import Empty from "../../parts/Empty.svelte";
  import FailureNotice from "../../parts/FailureNotice.svelte";
  import { library } from "../../shared/library.svelte";
  import { load } from "../../shared/loader.svelte";
  import { lastPart } from "../../shared/words";
  import { skillList } from "../library/list.svelte";

  const ROW = 44;
  const KINDS = ["required", "optional", "mention"] as const;

  const { id }: { id: string } = $props();
  const edges = load(() => commands.dependencyEdges(id));
  const users = $derived(edges.value?.filter((edge) => edge.to === id) ?? []);
  const used = $derived(edges.value?.filter((edge) => edge.from === id) ?? []);
  const height = $derived(Math.max(users.length, used.length, 1) * ROW);

  /** The curve from a side's node at `position` to the middle, or back. */
  function curve(position: number, count: number, isIncoming: boolean): string {
    const side = (height - count * ROW) / 2 + (position + 0.5) * ROW;
    const [from, to] = isIncoming ? [side, height / 2] : [height / 2, side];
    return `M0 ${from} C22 ${from} 18 ${to} 39 ${to} m-5 -4 l5 4 l-5 4`;
  }
</script>

{#snippet nodes(label: string, ids: string[], side: Edge[])}
  <ul aria-label={label}>
    {#each ids as other, position (other)}
      {const item = $derived(library.index.skills.get(other) ?? library.index.bundles.get(other))}
      {const note = $derived(item ? (library.isEnabled(item) ? "" : " (off)") : " (missing)")}
      <li style:height="{ROW}px">
        <button
          class={["node", { faulty: note !== "" }]}
          disabled={!item}
          title="{other}{note}: {side[position]?.kind}"
          onclick={() => skillList.reveal(other)}
        >
          {lastPart(other)}{note}
        </button>
      </li>
    {/each}
  </ul>
{/snippet}

{#snippet lines(side: Edge[], isIncoming: boolean)}
  <svg width="40" {height} aria-hidden="true">
    {#each side as edge, position (position)}<path
        class={edge.kind}
        d={curve(position, side.length, isIncoming)}
      />{/each}
  </svg>
{/snippet}

<FailureNotice failure={edges.failure} />
{#if edges.value?.length === 0}
  <Empty title="No dependencies" text="It uses no other skill, and no other skill uses or mentions it." />
{:else if edges.value}
  <div class="stack">
    <div class="graph">
      {#if users.length > 0}
        {@render nodes(
          "Used by",
          users.map((edge) => edge.from),
          users,
        )}
        {@render lines(users, true)}
      {/if}
      <div class="centre"><p class="node" title={id}>{lastPart(id)}</p></div>
      {#if used.length > 0}
        {@render lines(used, false)}
        {@render nodes(
          "Uses",
          used.map((edge) => edge.to),
          used,
        )}
      {/if}
    </div>
    <p class="small">Each arrow points from a skill to one that it uses.</p>
    <p class="cluster small">
      {#each KINDS as kind (kind)}
        <span class="clip">
          <svg width="30" height="8" aria-hidden="true"><path class={kind} d="M4 4 H26" /></svg>{kind}
        </span>
      {/each}
    </p>
  </div>
{/if}

<style>
  .graph {
    display: flex;
    align-items: center;
  }
  ul,
  .centre {
    flex: 1;
    min-width: 0;
  }
  li {
    display: flex;
    align-items: center;
  }
  .node {
    width: 100%;
    max-height: 38px;
    padding: 3px 6px;
    overflow: hidden;
    overflow-wrap: anywhere;
    line-height: 15px;
    border: 1px solid var(--line-strong);
    border-radius: var(--radius);
    font-size: 12px;
    text-align: center;
  }
  button:enabled:hover {
    background: var(--hover);
  }
  .centre .node {
    border-color: var(--accent);
    background: var(--accent-wash);
  }
  .faulty {
    background: var(--warning-wash);
    color: var(--warning);
  }
  path {
    fill: none;
    stroke: var(--track);
    stroke-width: 1.4;
  }
  .required {
    stroke: var(--accent);
    stroke-width: 2;
  }
  .mention {
    stroke-dasharray: 3 2;
  }
</style>
