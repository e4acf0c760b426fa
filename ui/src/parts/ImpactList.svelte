<script lang="ts">
  import type { Impact } from "../api";

  const { impact }: { impact: Impact } = $props();
  const groups = $derived(
    [
      {
        label: "required",
        hint: "Cannot work without it",
        ids: [...impact.bundles, ...impact.required],
        tone: "warning",
      },
      { label: "optional", hint: "Uses it when it is there", ids: impact.optional },
      { label: "mention", hint: "Names it in its text", ids: impact.mentions },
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
