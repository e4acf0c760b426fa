<script lang="ts">
  import type { AcceptedFinding, CheckRequest } from "../../api";
  import Message from "../../parts/Message.svelte";
  import { tryChange } from "../../shared/changes";
  import { counted, sentence } from "../../shared/words";
  import Excerpt from "./Excerpt.svelte";

  const { accepted, check }: { accepted: AcceptedFinding[]; check: CheckRequest } = $props();
</script>

{#if accepted.length > 0}
  <details>
    <summary>{counted(accepted.length, "accepted finding")}</summary>
    <ul class="card" aria-label="Accepted findings">
      {#each accepted as finding (finding.id)}
        <li>
          <div class="grow">
            <p class="selectable">
              <Message text={sentence(finding.message)} isVerbatim={finding.risk !== null} />
            </p>
            <Excerpt {finding} />
            <p class="small">{finding.path.replace(/^plugins\//, "")}:{finding.line}</p>
            {#if finding.reason}<p class="small">Reason: {finding.reason}</p>{/if}
          </div>
          <button
            type="button"
            class="button"
            onclick={() => tryChange({ kind: "unaccept_findings", check, ids: [finding.id] })}
          >
            Take back
          </button>
        </li>
      {/each}
    </ul>
  </details>
{/if}

<style>
  .card {
    margin-top: 8px;
  }
  .grow {
    overflow-wrap: anywhere;
  }
</style>
