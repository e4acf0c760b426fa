<script lang="ts">
  import { Plus } from "lucide";
  import Icon from "../../parts/Icon.svelte";
  import TabbedPage from "../../parts/TabbedPage.svelte";
  import { tryChange } from "../../shared/changes";
  import { importDialog } from "../import/dialogs";
  import Connections from "./Connections.svelte";
  import { agentFolderDialog } from "./dialogs";
  import Grid from "./Grid.svelte";
  import { agentsPage } from "./page.svelte";
  import Servers from "./Servers.svelte";

  const tab = $derived(agentsPage.tab);
</script>

<TabbedPage
  title="Agents"
  tabs={{ connections: "Connections", grid: "Skills by agent", servers: "MCP servers" }}
  bind:tab={agentsPage.tab}
  fills={tab === "grid"}
>
  {#snippet actions()}
    <button
      class="button quiet"
      title="Move the skills that your agents already have into the library"
      onclick={() => importDialog.open()}
    >
      Import…
    </button>
    <button
      class="button quiet"
      title="Remove all of Skillkeep's links and create them again"
      onclick={() => tryChange({ kind: "remount" })}
    >
      Rebuild links
    </button>
    <button class="button" onclick={() => agentFolderDialog.open({ agent: null })}>
      <Icon shape={Plus} />Add agent
    </button>
  {/snippet}
  {#if tab === "grid"}<Grid />{:else if tab === "servers"}<Servers />{:else}<Connections />{/if}
</TabbedPage>
