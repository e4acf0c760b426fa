<script lang="ts">
  import { commands, type Finding } from "../../api";
  import FailureNotice from "../../parts/FailureNotice.svelte";
  import { load } from "../../shared/loader.svelte";
  import { counted } from "../../shared/words";
  import Accepted from "./Accepted.svelte";
  import { offerFix, openFinding } from "./actions";
  import { acceptDialog } from "./dialogs";
  import Findings from "./Findings.svelte";
  import Grade from "./Grade.svelte";

  const { id }: { id: string } = $props();

  const health = load(() => commands.health());
  const isOwn = (finding: Finding): boolean => finding.skill === id || finding.bundle === id;
</script>

<FailureNotice failure={health.failure} />
{#if health.value}
  {const all = $derived(health.value)}
  {const score = $derived(all.bundles[id] ?? all.skills[id])}
  {const cost = $derived(
    [...all.budget.bundles, ...all.budget.skills, ...all.budget.parts].find((each) => each.id === id),
  )}
  {const parts = $derived(all.budget.parts.filter((part) => part.enabled && part.id.startsWith(`${id}/`)))}
  {const ofParts = $derived(parts.reduce((sum, part) => sum + part.listing.tokens, 0))}
  <div class="stack">
    {#if score}<Grade {score} />{/if}
    {#if cost}
      <p class="soft">
        It adds about {counted(cost.listing.tokens, "token")} to every conversation, and {cost.invoked.tokens.toLocaleString(
          "en",
        )} more when an agent uses it.
      </p>
    {/if}
    {#if ofParts > 0}
      <p class="soft">Its parts add about {counted(ofParts, "token")} to every conversation.</p>
    {/if}
    <Findings
      findings={all.checked.findings.filter(isOwn)}
      onopen={(finding) => openFinding(all.checked, finding)}
      onfix={(finding) => offerFix(all.checked, {}, finding)}
      onaccept={(finding) => acceptDialog.open({ check: {}, finding })}
    />
    <Accepted accepted={all.checked.accepted.filter(isOwn)} check={{}} />
  </div>
{:else if !health.failure}
  <p class="soft">Checking…</p>
{/if}
