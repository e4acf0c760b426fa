<script lang="ts">
  import type { Document } from "../api";
  import { load } from "../shared/loader.svelte";
  import DocumentView from "./DocumentView.svelte";
  import FailureNotice from "./FailureNotice.svelte";

  const { read, onfollow }: { read: () => Promise<Document>; onfollow: (path: string) => void } = $props();
  const file = load(() => read());
</script>

<FailureNotice failure={file.failure} />
{#if file.value}<DocumentView document={file.value} {onfollow} />{/if}
