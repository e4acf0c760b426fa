<script lang="ts">
  import type { Document } from "../api";
  import FailureNotice from "../parts/FailureNotice.svelte";
  import { load } from "../state/loader.svelte";
  import DocumentView from "./DocumentView.svelte";

  const { read, onfollow }: { read: () => Promise<Document>; onfollow: (path: string) => void } = $props();
  const file = load(() => read());
</script>

<FailureNotice failure={file.failure} />
{#if file.value}<DocumentView document={file.value} {onfollow} />{/if}
