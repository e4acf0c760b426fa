<script lang="ts">
  import type { Impact } from "../api";

  const { impact }: { impact: Impact } = $props();
  const groups = $derived(
    [
      {
        label: "required",
        hint: "This skill cannot work without it.",
        ids: [...impact.bundles, ...impact.required],
        tone: "warning",
      },
      { label: "optional", hint: "This skill uses it if it is available.", ids: impact.optional },
      { label: "mention", hint: "This skill mentions it in its instructions.", ids: impact.mentions },
    ].filter((group) => group.ids.length > 0),
  );
</script>

{#if groups.length > 0}
  <ul class="card" aria-label="Affected skills">
    {#each groups as { label, hint, ids, tone } (label)}
      {#each ids as id (id)}
        <li>
          <span class="grow">{id}</span>
          <span class={["badge", tone]} title={hint}>{label}</span>
        </li>
      {/each}
    {/each}
  </ul>
{/if}

<style>
  li {
    min-height: 32px;
    padding-block: 4px;
  }
</style>
