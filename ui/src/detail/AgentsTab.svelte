<script lang="ts">
  import { commands, type PresenceState } from "../api";
  import Empty from "../parts/Empty.svelte";
  import FailureNotice from "../parts/FailureNotice.svelte";
  import { library } from "../state/library.svelte";
  import { load } from "../state/loader.svelte";
  import { navigation } from "../state/navigation.svelte";

  const STATES: Record<PresenceState, { label: string; tone: string }> = {
    mounted: { label: "has it", tone: "accent" },
    original: { label: "has the original", tone: "accent" },
    shared: { label: "sees it in another agent's folder", tone: "accent" },
    pending: { label: "not linked yet", tone: "warning" },
    conflict: { label: "conflict", tone: "warning" },
    off: { label: "does not have it", tone: "" },
  };

  const { id }: { id: string } = $props();
  const presence = load(() => commands.presence(id));
</script>

<FailureNotice failure={presence.failure} />
{#if presence.value?.length === 0}
  <Empty title="No agent is connected">
    <button class="button" onclick={() => (navigation.screen = "agents")}>Connect an agent</button>
  </Empty>
{:else if presence.value}
  <ul class="card">
    {#each presence.value as { agent, name, state, path } (agent)}
      <li>
        <div class="grow">
          {name}
          {#if path}<p class="small selectable">{library.tilde(path)}</p>{/if}
        </div>
        <span class="badge {STATES[state].tone}">{STATES[state].label}</span>
      </li>
    {/each}
  </ul>
{/if}
