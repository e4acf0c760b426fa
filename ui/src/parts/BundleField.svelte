<!-- The name of a bundle that exists, or of a new one. -->
<script lang="ts">
  import { library } from "../shared/library.svelte";

  const SUGGESTED = 5;

  let { value = $bindable(), hasAutofocus = false }: { value: string; hasAutofocus?: boolean } = $props();

  const matching = $derived(
    library.inventory.bundles.filter(
      ({ id }) =>
        id !== value && id.toLowerCase().includes(value.toLowerCase()) && !library.index.skills.has(id),
    ),
  );
</script>

<label class="field">
  Bundle
  <input
    class="input"
    name="bundle"
    spellcheck="false"
    autocomplete="off"
    data-autofocus={hasAutofocus || undefined}
    bind:value
  />
</label>
{#if !library.has(value)}
  <div class="cluster">
    {#if value}<span class="small">
        This creates a new bundle.{matching.length ? " You can also choose an existing one:" : ""}
      </span>{/if}
    {#each matching.slice(0, SUGGESTED) as { id } (id)}
      <button type="button" class="badge" onclick={() => (value = id)}>{id}</button>
    {/each}
  </div>
{/if}
