<script lang="ts">
  import { commands } from "../../api";
  import FailureNotice from "../../parts/FailureNotice.svelte";
  import Page from "../../parts/Page.svelte";
  import { load } from "../../shared/loader.svelte";
  import { review } from "./review.svelte";
  import StageReview from "./StageReview.svelte";

  const stage = load(() => commands.review(review.stage));
</script>

{#if stage.value}
  {#key stage.value.stage}<StageReview stage={stage.value} />{/key}
{:else if stage.failure}
  <Page title="Review"><FailureNotice failure={stage.failure} /></Page>
{/if}
