<script lang="ts">
  import { commands } from "../../api";
  import Empty from "../../parts/Empty.svelte";
  import FailureNotice from "../../parts/FailureNotice.svelte";
  import Message from "../../parts/Message.svelte";
  import Switch from "../../parts/Switch.svelte";
  import { tryChange } from "../../shared/changes";
  import { canBeManual } from "../../shared/kinds";
  import { library } from "../../shared/library.svelte";
  import { load } from "../../shared/loader.svelte";
  import { navigation } from "../../shared/navigation.svelte";
  import { flipForAgent } from "./actions";
  import { approveDialog } from "./dialogs";
  import NotTried from "./NotTried.svelte";
  import { explain, isOverruled, STATES } from "./presence";
  import Remedy from "./Remedy.svelte";
  import Servers from "./Servers.svelte";

  const { id }: { id: string } = $props();
  const isBundle = $derived(!id.includes("/"));
  const part = $derived(library.index.parts.get(id));
  const isProjectOnly = $derived((library.index.bundles.get(id) ?? library.item(id))?.project_only ?? false);
  const presence = load(() => commands.presence(id));
  const automation = load(async () => (isBundle ? commands.automation(id) : null));
  const item = $derived(library.item(id));
  const isManualByBundle = $derived(
    !isBundle && library.index.bundles.get(id.split("/")[0] ?? id)?.manual_only,
  );
</script>

<div class="stack">
  <FailureNotice failure={presence.failure} />
  {#if presence.value?.length === 0}
    <Empty title="No agent is connected">
      <button class="button" onclick={() => (navigation.screen = "agents")}>Connect an agent</button>
    </Empty>
  {:else if presence.value}
    <ul class="card">
      {#each presence.value as cell (cell.agent)}
        {const agent = $derived(library.connectedAgents.find((each) => each.id === cell.agent))}
        <li data-agent={cell.agent}>
          <div class="grow">
            <div class="cluster">
              {cell.name}{#if part && agent}<NotTried {agent} />{/if}
            </div>
            {#each explain(cell, part?.kind) as line, position (position)}<p class="small">
                <Message text={line} />
              </p>{/each}
            {#if cell.path}<p class="small selectable">{library.withTilde(cell.path)}</p>{/if}
            {#if part}<Remedy {part} {cell} />{/if}
          </div>
          <span class="badge {STATES[cell.state].tone}">{STATES[cell.state].label}</span>
          {#if agent}
            <Switch
              on={!cell.switched_off}
              muted={isOverruled(cell)}
              label="{id} for {cell.name}"
              onflip={(on) => flipForAgent(id, cell.agent, on)}
            />
          {/if}
        </li>
      {/each}
    </ul>
  {/if}
  <!-- These wait for the agents above, which would otherwise push them from under the pointer. -->
  {#if presence.value || presence.failure}
    <div class="card">
      <div>
        <div class="grow">
          Only in projects
          <p class="small">When this is on, agents load it only in the projects that you have added it to.</p>
        </div>
        <Switch
          on={isProjectOnly}
          label="Only in projects"
          onflip={(only) => tryChange({ kind: "set_project_only", ids: [id], only })}
        />
      </div>
      {#if library.overview?.remote}
        <div>
          <div class="grow">
            Own switch on this machine
            <p class="small">
              When this is on, a sync neither sends nor changes whether it is on or off here.
            </p>
          </div>
          <Switch
            on={library.overview.remote.own_switches.includes(id)}
            label="Own switch on this machine"
            onflip={(own) => tryChange({ kind: "set_own_switch", ids: [id], own })}
          />
        </div>
      {/if}
      {#if item && canBeManual(item)}
        <div>
          <div class="grow">
            Manual-only
            <p class="small">
              {isManualByBundle
                ? "Its bundle is manual-only, so this holds whatever this switch says."
                : "When this is on, you can still call it by name, but it takes no room in an agent's list."}
            </p>
          </div>
          <Switch
            on={item.manual_only}
            label="Manual-only"
            onflip={(manual) => tryChange({ kind: "set_manual_only", ids: [id], manual })}
          />
        </div>
      {/if}
    </div>
  {/if}
  {#if isBundle}<Servers bundle={id} />{/if}
  {#if automation.value?.approved && automation.value.runs.length > 0}
    <p class="small">
      You have approved this bundle's hooks and MCP servers.
      <button class="link" onclick={() => approveDialog.open({ id })}> Show or revoke… </button>
    </p>
  {/if}
</div>

<style>
  li :global(.button) {
    margin: 6px 0 2px;
  }
</style>
