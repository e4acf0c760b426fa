<!-- The line that a risk is about. It is a skill's text, so it is never treated as markup. -->
<script lang="ts">
  import type { Finding } from "../../api";

  const { finding }: { finding: Finding } = $props();
</script>

{#if finding.excerpt}<pre class="selectable">{finding.excerpt}</pre>{/if}

<style>
  pre {
    margin: 4px 0;
    padding-left: 8px;
    border-left: 2px solid currentcolor;
    overflow-wrap: anywhere;
    white-space: pre-wrap;
  }
</style>
