<script lang="ts">
  import type { Snippet } from "svelte";
  import type { Failure } from "../api";
  import { sentence } from "../shared/words";
  import Notice from "./Notice.svelte";

  const { failure, children }: { failure: Failure | null | undefined; children?: Snippet } = $props();
</script>

{#if failure}
  <Notice tone="error" text="{sentence(failure.message)} {sentence(failure.help)}" {children} />
{/if}
