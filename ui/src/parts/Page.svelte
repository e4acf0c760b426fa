<script lang="ts">
  import type { Snippet } from "svelte";

  const {
    title,
    text,
    actions,
    children,
  }: { title: string; text?: string; actions?: Snippet; children: Snippet } = $props();
</script>

<div class="scroller" tabindex="-1" data-home>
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
    max-width: 760px;
    margin: 0 auto;
    padding: 24px 28px 72px;
  }
  header {
    display: flex;
    align-items: start;
    gap: 12px;
  }
</style>
