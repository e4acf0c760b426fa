<script lang="ts">
  import { Plus, Search } from "lucide";
  import { newBundleDialog } from "../features/library/dialogs";
  import { skillList } from "../features/library/list.svelte";
  import Icon from "../parts/Icon.svelte";
  import { shortcutLabel } from "../shared/action";
  import { library } from "../shared/library.svelte";
  import { navigation } from "../shared/navigation.svelte";
  import { paletteDialog } from "./dialogs";
  import { allScreens, type ScreenId } from "./registry";
  import type { ScreenDefinition } from "./screen";
  import { PALETTE_KEY } from "./shortcuts";
  import SidebarBundles from "./SidebarBundles.svelte";

  const shownBundle = $derived(navigation.screen === "library" ? skillList.bundle : null);
</script>

{#snippet screenEntry(id: ScreenId, screen: ScreenDefinition)}
  {const badge = $derived(screen.badge?.())}
  {#if badge || !screen.isTemporary}
    <button
      class="entry"
      aria-current={navigation.screen === id && shownBundle === null ? "page" : undefined}
      onclick={screen.onSidebarClick ?? (() => (navigation.screen = id))}
    >
      <Icon shape={screen.icon} size={15} />
      <span class="grow">{screen.label}</span>
      {#if badge}<span class={screen.highlightsBadge ? "badge accent" : "small"}>{badge}</span>{/if}
    </button>
  {/if}
{/snippet}

<nav aria-label="Sections">
  <div class="group">
    {#each allScreens().filter(([, screen]) => !screen.isAtBottom) as [id, screen] (id)}
      {@render screenEntry(id, screen)}
    {/each}
  </div>
  <div class="heading small">
    <span class="grow">Bundles</span>
    <span>{library.inventory.bundles.length}</span>
    <button
      class="button quiet square"
      aria-label="New bundle"
      title="New bundle"
      onclick={() => newBundleDialog.open()}
    >
      <Icon shape={Plus} />
    </button>
  </div>
  <SidebarBundles {shownBundle} />
  <div class="group last">
    <button class="entry" onclick={() => paletteDialog.open()}>
      <Icon shape={Search} size={15} /><span class="grow clip">Find anything</span><span class="small">
        {shortcutLabel(PALETTE_KEY)}
      </span>
    </button>
    {#each allScreens().filter(([, screen]) => screen.isAtBottom) as [id, screen] (id)}
      {@render screenEntry(id, screen)}
    {/each}
  </div>
</nav>

<style>
  nav {
    display: flex;
    flex: none;
    flex-direction: column;
    width: clamp(184px, 18vw, 240px);
    border-right: 1px solid var(--line);
    background: var(--surface-side);
  }
  .group {
    padding: 8px;
  }
  .last {
    border-top: 1px solid var(--line);
  }
  .heading {
    display: flex;
    align-items: center;
    gap: 2px;
    padding: 0 8px 0 16px;
    font-weight: 600;
  }
  nav :global(.entry) {
    display: flex;
    align-items: center;
    gap: 8px;
    width: 100%;
    height: var(--control);
    padding: 0 8px;
    border-radius: var(--radius);
    outline-offset: -2px;
  }
  nav :global(.entry svg) {
    color: var(--text-faint);
  }
  nav :global(.entry:hover) {
    background: var(--hover);
  }
  nav :global(.entry[aria-current]) {
    background: var(--pressed);
    font-weight: 500;
  }
</style>
