<script lang="ts">
  import type { Health, Trend } from "../../api";
  import Notice from "../../parts/Notice.svelte";
  import { when } from "../../shared/words";
  import { skillList } from "../library/list.svelte";
  import Grade from "./Grade.svelte";

  const WORST_SHOWN = 8;
  const TONES: Record<Trend, string> = { improving: "accent", stable: "", degrading: "warning" };
  const METRICS: Record<string, string> = {
    score: "Score",
    errors: "Errors",
    warnings: "Warnings",
    risks: "High and medium risks",
    dependencies: "Broken requirements",
    waiting: "Items waiting for over a week",
    listing: "Characters in every conversation",
  };

  const { health }: { health: Health } = $props();

  const points = $derived(
    health.history.map((snapshot, position, all) => ({
      ...snapshot,
      x: `${7 + (91 * position) / Math.max(all.length - 1, 1)}%`,
      y: 108 - snapshot.score,
    })),
  );
  const worst = $derived(
    Object.entries(health.bundles)
      .filter(([, { score }]) => score < 100)
      .sort(([, one], [, other]) => one.score - other.score)
      .slice(0, WORST_SHOWN),
  );
</script>

<Notice tone={health.grade === "A" ? "info" : "warning"} text="{health.advice}." />
<Grade score={health} />
<section class="stack">
  <h2>Trend</h2>
  {#if points.length < 2}
    <p class="soft">A chart will appear here once the result has changed.</p>
  {:else}
    <svg role="img" aria-label="The score, from {points[0]?.score} to {health.score}" height="116">
      {#each [100, 70, 30, 0] as level (level)}
        <text class="small" x="0" y={112 - level}>{level}</text>
        <line class="level" x1="28" x2="100%" y1={108 - level} y2={108 - level} />
      {/each}
      {#each points as point, position (position)}
        {const before = $derived(points[position - 1])}
        {#if before}<line x1={before.x} y1={before.y} x2={point.x} y2={point.y} />{/if}
        <circle cx={point.x} cy={point.y} r="3.5">
          <title>{point.score}: {when(point.timestamp)} {point.commit?.slice(0, 8)}</title>
        </circle>
      {/each}
    </svg>
    <p class="cluster small">
      <span class="grow">{when(points[0]?.timestamp ?? "")}</span>{when(points.at(-1)?.timestamp ?? "")}
    </p>
  {/if}
  <ul class="card" aria-label="Metrics">
    {#each health.deltas as { metric, value, previous, trend } (metric)}
      <li>
        <span class="grow">{METRICS[metric] ?? metric}</span>
        {#if trend !== "stable"}<span class="small">{previous?.toLocaleString("en")} →</span>{/if}
        {value.toLocaleString("en")}
        <span class="trend"><span class="badge {TONES[trend]}">{trend}</span></span>
      </li>
    {/each}
  </ul>
</section>
{#if worst.length > 0}
  <section class="stack">
    <h2>Bundles with the lowest scores</h2>
    <ul class="card">
      {#each worst as [id, { grade, score, penalties }] (id)}
        <li>
          <button class="link" onclick={() => skillList.reveal(id)}>{id}</button>
          <span class="grow small clip">{penalties.map((penalty) => penalty.reason).join(", ")}</span>
          {score}<span class="badge">{grade}</span>
        </li>
      {/each}
    </ul>
  </section>
{/if}

<style>
  svg {
    width: 100%;
    stroke: var(--accent);
    stroke-width: 2;
    fill: var(--surface);
  }
  text {
    stroke: none;
    fill: currentColor;
  }
  .level {
    stroke: var(--line);
    stroke-width: 1;
  }
  .card > li {
    min-height: 34px;
  }
  .trend {
    width: 76px;
    text-align: right;
  }
</style>
