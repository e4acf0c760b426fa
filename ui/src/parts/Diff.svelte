<script lang="ts">
  const FIRST_BATCH = 400;
  const TONES: Record<string, string | undefined> = { "+": "added", "-": "removed", "@": "place" };

  const { text }: { text: string } = $props();

  let shown = $state(FIRST_BATCH);

  const lines = $derived(text.replace(/\n$/, "").split("\n"));
</script>

<div class="diff selectable">
  {#each lines.slice(0, shown) as line, position (position)}<code class={TONES[line.charAt(0)]}>
      {line || " "}
    </code>{/each}
  {#if lines.length > shown}
    <button type="button" class="link" onclick={() => (shown = Infinity)}>
      Show all {lines.length} lines
    </button>
  {/if}
</div>

<style>
  .diff {
    border-top: 1px solid var(--line);
  }
  code,
  button {
    display: block;
    padding: 1px 12px;
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
  .added {
    background: var(--accent-wash);
  }
  .removed {
    background: var(--danger-wash);
  }
  .place {
    background: var(--surface-sunken);
    color: var(--text-faint);
  }
</style>
