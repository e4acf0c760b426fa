<!-- The Lucide icon that a dashboard names. The whole set is loaded only when one does. -->
<script lang="ts">
  import { Package } from "./icons";

  const { name, size = 15 }: { name: string | null; size?: number } = $props();

  async function draw(wanted: string): Promise<SVGElement | null> {
    const { icons, createElement } = await import("lucide");
    const plain = wanted.replaceAll(/[-_ ]/g, "").toLowerCase();
    const shape = Object.entries(icons).find(([known]) => known.toLowerCase() === plain)?.[1];
    return shape ? createElement(shape, { width: size, height: size }) : null;
  }
</script>

{#await name === null ? null : draw(name)}
  <Package {size} />
{:then icon}
  {#if icon}
    <span aria-hidden="true" {@attach (holder) => holder.replaceChildren(icon)}></span>
  {:else}
    <Package {size} />
  {/if}
{/await}

<style>
  span {
    display: contents;
  }
</style>
