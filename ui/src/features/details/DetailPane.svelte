<script lang="ts">
  import { commands } from "../../api";
  import Empty from "../../parts/Empty.svelte";
  import FailureNotice from "../../parts/FailureNotice.svelte";
  import { load } from "../../shared/loader.svelte";
  import { skillList } from "../library/list.svelte";
  import TagsAndNote from "../tags/TagsAndNote.svelte";
  import { counts } from "../usage/counts.svelte";
  import UsageChart from "../usage/UsageChart.svelte";
  import Banners from "./Banners.svelte";
  import DetailHeader from "./DetailHeader.svelte";
  import DetailTabs from "./DetailTabs.svelte";

  const { id }: { id: string } = $props();
  const detail = load(() => commands.show(id));
</script>

{#if detail.value}
  {#key detail.value.id}
    <article class="stack">
      <DetailHeader detail={detail.value} />
      {#if !detail.value.part}<TagsAndNote
          detail={detail.value}
          onchoose={(tag) => skillList.showTag(tag)}
        />{/if}
      <Banners detail={detail.value} />
      {#if counts.tallies.has(detail.value.id)}<UsageChart id={detail.value.id} />{/if}
      <DetailTabs detail={detail.value} />
    </article>
  {/key}
{:else if detail.failure}
  <article><FailureNotice failure={detail.failure} /></article>
{:else}
  <Empty title="Reading…" />
{/if}

<style>
  article {
    flex: 1;
    padding: 18px 24px 72px;
    overflow-y: auto;
  }
  article > :global(*) {
    max-width: 820px;
  }
  /* So that the usual tabs keep to one line in the smallest window. */
  @media (max-width: 1060px) {
    article {
      padding-inline: 16px;
    }
    article :global([role="tablist"]) {
      gap: 0 10px;
      font-size: 12px;
    }
  }
</style>
