<script lang="ts">
  import type { Score } from "../../api";
  import { sentence } from "../../shared/words";

  const { score }: { score: Score } = $props();
</script>

<div class="score" aria-label="Score">
  <span class="grade {score.grade}">{score.grade}</span>
  <div class="grow">
    <h2>{score.score} of 100</h2>
    <ul>
      {#each score.penalties as { name, points, reason } (name)}
        <li class="soft"><span class="points">−{points}</span>{sentence(reason)}</li>
      {:else}
        <li class="soft">No points were deducted.</li>
      {/each}
    </ul>
  </div>
</div>

<style>
  .score {
    display: flex;
    align-items: start;
    gap: 16px;
  }
  .grade {
    display: grid;
    flex: none;
    place-items: center;
    width: 56px;
    height: 56px;
    border-radius: var(--radius-large);
    background: var(--danger-wash);
    color: var(--danger);
    font-size: 28px;
    font-weight: 600;
  }
  .A,
  .B {
    background: var(--accent-wash);
    color: var(--accent-text);
  }
  .C {
    background: var(--warning-wash);
    color: var(--warning);
  }
  .points {
    display: inline-block;
    width: 32px;
    font-variant-numeric: tabular-nums;
  }
</style>
