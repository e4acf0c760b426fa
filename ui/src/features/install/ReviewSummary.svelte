<!-- The two things that a review must answer, before any detail. -->
<script lang="ts">
  import type { StagedItem } from "../../api";
  import { listed } from "../../shared/words";
  import { canRun, countedMembers, type Member } from "./members";

  /** Both hold only what is ticked. */
  const { members, items }: { members: Member[]; items: StagedItem[] } = $props();

  const runs = $derived(canRun(items));
  const hasRisk = $derived(items.some((item) => item.risky));
</script>

<dl aria-label="Summary">
  <div>
    <dt class="small">What you get</dt>
    <dd>
      <strong>{countedMembers(members) || "No skills or parts"}</strong>
      <p class="small clip">{listed(members.map((member) => member.name))}</p>
    </dd>
  </div>
  <div>
    <dt class="small">What can run</dt>
    <dd>
      <strong>{runs || "Nothing"}</strong>
      {#if hasRisk}<span class="badge danger">high risk</span>{/if}
    </dd>
  </div>
</dl>

<style>
  dl {
    display: grid;
    grid-template-columns: repeat(2, minmax(0, 1fr));
    gap: 12px;
    margin: 0;
  }
  dl > div {
    padding: 10px 12px;
    border-radius: var(--radius-large);
    background: var(--surface-sunken);
  }
  dd {
    margin: 2px 0 0;
  }
  strong {
    font-weight: 600;
  }
</style>
