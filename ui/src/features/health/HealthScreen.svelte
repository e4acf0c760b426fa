<script lang="ts">
  import { commands } from "../../api";
  import Empty from "../../parts/Empty.svelte";
  import FailureNotice from "../../parts/FailureNotice.svelte";
  import TabbedPage from "../../parts/TabbedPage.svelte";
  import { load } from "../../shared/loader.svelte";
  import Budget from "./Budget.svelte";
  import CheckPanel from "./CheckPanel.svelte";
  import Overlaps from "./Overlaps.svelte";
  import Overview from "./Overview.svelte";
  import { healthPage } from "./page.svelte";
  import Trim from "./Trim.svelte";

  const health = load(() => commands.health());
  const tab = $derived(healthPage.tab);
  const count = $derived(health.value?.checked.findings.length ?? 0);
</script>

<TabbedPage
  title="Health"
  tabs={{
    overview: "Overview",
    findings: count > 0 ? `Findings (${count})` : "Findings",
    budget: "Context budget",
    trim: "Trim",
    overlaps: "Overlaps",
  }}
  bind:tab={healthPage.tab}
>
  <FailureNotice failure={health.failure} />
  {#if tab === "trim"}
    <Trim />
  {:else if tab === "overlaps"}
    <Overlaps />
  {:else if !health.value}
    {#if !health.failure}<Empty title="Checking…" />{/if}
  {:else if tab === "findings"}
    <CheckPanel defaults={health.value.checked} />
  {:else if tab === "budget"}
    <Budget budget={health.value.budget} />
  {:else}
    <Overview health={health.value} />
  {/if}
</TabbedPage>
