<script lang="ts">
  import type { Snippet } from "svelte";

  const {
    title,
    text,
    actions,
    children,
  }: { title: string; text?: string; actions?: Snippet; children: Snippet } = $props();
</script>

<div class="scroller" tabindex="-1" data-default-focus>
  <div class="page stack">
    <header>
      <div class="grow">
        <h1>{title}</h1>
        {#if text}<p class="soft">{text}</p>{/if}
      </div>
      {@render actions?.()}
    </header>
    {@render children()}
  </div>
</div>

<style>
  .scroller {
    flex: 1;
    overflow-y: auto;
    outline: none;
  }
  .page {
    gap: 22px;
    padding: 24px var(--gutter) 72px;
  }
  header {
    display: flex;
    align-items: start;
    gap: 12px;
  }
</style>
