<script lang="ts">
  import type { StagedPart } from "../../api";
  import { library } from "../../shared/library.svelte";
  import { counted, listed, sentence } from "../../shared/words";
  import { CAVEAT, groupCaveats } from "./parts";

  const { parts }: { parts: StagedPart[] } = $props();
</script>

{#each groupCaveats(parts) as { agent, kind, count, reasons } (`${agent} ${kind}`)}
  <details open={kind === "held_back"}>
    <summary>{library.agentName(agent)}: {counted(count, "part")} {CAVEAT[kind]}</summary>
    <ul class="card">
      {#each reasons as [message, names] (message)}
        <li>
          <div class="grow">
            {sentence(message)}
            <p class="small" title={names.join(", ")}>{listed(names)}</p>
          </div>
        </li>
      {/each}
    </ul>
  </details>
{/each}
