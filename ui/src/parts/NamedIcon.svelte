<!-- The Lucide icon that a dashboard names. The whole set is loaded only when one does. -->
<script lang="ts">
  import { Package } from "lucide";
  import Icon from "./Icon.svelte";

  const { name, size = 15 }: { name: string | null; size?: number } = $props();
</script>

{#if name === null}
  <Icon shape={Package} {size} />
{:else}
  {#await import("./named-icon")}
    <Icon shape={Package} {size} />
  {:then { iconNamed }}
    <Icon shape={iconNamed(name) ?? Package} {size} />
  {/await}
{/if}
