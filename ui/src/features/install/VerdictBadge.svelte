<script lang="ts">
  import type { Verdict } from "../../api";

  const { verdict }: { verdict: Verdict } = $props();
  const [tone, text] = $derived(
    { verified: ["accent", "verified"], none: ["", "not verified"], mismatch: ["danger", "mismatch"] }[
      verdict
    ],
  );
</script>

<span class={["badge", tone]}>{text}</span>
