<script lang="ts">
  import type { ManagedPlugin } from "../../api";
  import Message from "../../parts/Message.svelte";
  import { library } from "../../shared/library.svelte";

  interface Props {
    plugin: ManagedPlugin;
    ticked: boolean;
    ontick: () => void;
  }

  const { plugin, ticked, ontick }: Props = $props();

  const about = $derived(
    [plugin.version, plugin.origin ? `from ${library.withTilde(plugin.origin)}` : plugin.marketplace]
      .filter(Boolean)
      .join(" · "),
  );
  const remarks = $derived(
    plugin.obstacle ? [`cannot be taken over, because ${plugin.obstacle}`] : plugin.notes,
  );
</script>

<label>
  <input
    type="checkbox"
    name={plugin.id}
    checked={ticked}
    disabled={plugin.obstacle !== null}
    onchange={ontick}
  />
  <span class="grow">
    {plugin.name} <span class="small">{about}</span>
    {#each remarks as remark, position (position)}
      <br /><span class="small"><Message text={remark} /></span>
    {/each}
  </span>
  <span class="badge">managed by {plugin.managed_by}</span>
</label>
