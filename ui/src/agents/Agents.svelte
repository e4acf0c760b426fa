<script lang="ts" module>
  let tab: string = $state("connections");
</script>

<script lang="ts">
  import { Tabs } from "bits-ui";
  import { Plus } from "../parts/icons";
  import { perform } from "../state/changes";
  import { navigation } from "../state/navigation.svelte";
  import Connections from "./Connections.svelte";
  import Grid from "./Grid.svelte";
  import Servers from "./Servers.svelte";
</script>

<Tabs.Root bind:value={tab} class="tabs agents">
  <header>
    <div class="cluster">
      <h1 class="grow">Agents</h1>
      <button
        class="button quiet"
        title="Take in the skills that your agents already have"
        onclick={() => (navigation.dialog = { kind: "import" })}
      >
        Import…
      </button>
      <button
        class="button quiet"
        title="Remove all our links and make them afresh"
        onclick={() => perform({ kind: "remount" })}
      >
        Rebuild links
      </button>
      <button class="button" onclick={() => (navigation.dialog = { kind: "agent", agent: null })}>
        <Plus size={14} />Add agent
      </button>
    </div>
    <Tabs.List aria-label="Agents">
      <Tabs.Trigger value="connections">Connections</Tabs.Trigger>
      <Tabs.Trigger value="grid">Skills by agent</Tabs.Trigger>
      <Tabs.Trigger value="servers">MCP servers</Tabs.Trigger>
    </Tabs.List>
  </header>
  <Tabs.Content value={tab} tabindex={-1}>
    {#if tab === "grid"}
      <Grid />
    {:else}
      <div class="scroller" tabindex="-1" data-home>
        <div class="page stack">
          {#if tab === "servers"}<Servers />{:else}<Connections />{/if}
        </div>
      </div>
    {/if}
  </Tabs.Content>
</Tabs.Root>

<style>
  :global(.agents),
  :global(.agents > [role="tabpanel"]) {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-height: 0;
    outline: none;
  }
  header {
    padding: 20px 28px 0;
    border-bottom: 1px solid var(--line);
  }
  header :global([role="tablist"][aria-label]) {
    margin: 4px 0 0;
    border: 0;
  }
  .scroller {
    flex: 1;
    overflow-y: auto;
    outline: none;
  }
  .page {
    gap: 22px;
    max-width: 816px;
    padding: 20px 28px 72px;
  }
</style>
