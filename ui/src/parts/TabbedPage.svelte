<script lang="ts">
  import { Tabs } from "bits-ui";
  import type { Snippet } from "svelte";

  interface Props {
    title: string;
    /** Each tab's label, by its key. */
    tabs: Record<string, string>;
    tab: string;
    /** Whether the content scrolls by itself. */
    fills?: boolean;
    actions?: Snippet;
    children: Snippet;
  }

  let { title, tabs, tab = $bindable(), fills = false, actions, children }: Props = $props();
</script>

<Tabs.Root bind:value={tab} class="tabs tabbed">
  <header>
    <div class="cluster">
      <h1 class="grow clip">{title}</h1>
      {@render actions?.()}
    </div>
    <Tabs.List aria-label={title}>
      {#each Object.entries(tabs) as [key, label] (key)}<Tabs.Trigger value={key}>
          {label}
        </Tabs.Trigger>{/each}
    </Tabs.List>
  </header>
  <Tabs.Content value={tab} tabindex={-1}>
    {#if fills}
      {@render children()}
    {:else}
      <!-- svelte-ignore a11y_no_noninteractive_tabindex (a page may have only text, and the keys must scroll it) -->
      <div class="scroller" tabindex="0" data-default-focus>
        <div class="page stack">{@render children()}</div>
      </div>
    {/if}
  </Tabs.Content>
</Tabs.Root>

<style>
  :global(.tabbed),
  :global(.tabbed > [role="tabpanel"]) {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-width: 0;
    min-height: 0;
    outline: none;
  }
  header {
    padding: 22px var(--gutter) 0;
    border-bottom: 1px solid var(--line);
  }
  header :global([role="tablist"][aria-label]) {
    margin: 4px 0 0;
    border: 0;
  }
  header .cluster {
    min-height: var(--control);
  }
  .scroller {
    flex: 1;
    overflow-y: auto;
    outline: none;
  }
  .page {
    gap: 22px;
    padding: 20px var(--gutter) 72px;
  }
</style>
