<!-- The length of a list of skills, against the room that an agent has for it. -->
<script lang="ts">
  interface Props {
    length: number;
    limit: number | null;
    /** The length that fills the whole width. */
    scale: number;
  }

  const { length, limit, scale }: Props = $props();
  const percent = (value: number): string => `${(100 * value) / Math.max(scale, 1)}%`;
</script>

<div class="track">
  <div class={["bar", { over: limit !== null && length > limit }]} style:width={percent(length)}></div>
  {#if limit !== null}<div class="limit" style:left={percent(limit)}></div>{/if}
</div>

<style>
  .track {
    position: relative;
    margin: 4px 0;
  }
  .bar {
    height: 8px;
    border-radius: 4px;
    background: var(--accent);
    transition: width 160ms;
  }
  .over {
    background: var(--warning);
  }
  .limit {
    position: absolute;
    top: -3px;
    width: 2px;
    height: 14px;
    background: var(--text);
  }
</style>
