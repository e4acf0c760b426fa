<script lang="ts">
  import { Download } from "lucide";
  import LibraryScreen from "./library/LibraryScreen.svelte";
  import Empty from "./parts/Empty.svelte";
  import FirstRun from "./screens/FirstRun.svelte";
  import { noteInput, rescueFocus } from "./shell/focus";
  import { later, loadTheRest } from "./shell/later.svelte";
  import Notices from "./shell/Notices.svelte";
  import { onShortcut } from "./shell/shortcuts";
  import Sidebar from "./shell/Sidebar.svelte";
  import Toasts from "./shell/Toasts.svelte";
  import { connect } from "./state/errands";
  import { library } from "./state/library.svelte";
  import { navigation } from "./state/navigation.svelte";
  import { toasts } from "./state/toasts.svelte";

  const HEAD_START_MILLISECONDS = 400;

  connect().catch(toasts.fail);

  const Screen = $derived(later.rest?.screens[navigation.screen] ?? null);
  const hasView = $derived(library.view !== null);

  $effect(() => {
    if (!hasView) return;
    const isWanted =
      navigation.dialog !== null || navigation.screen !== "library" || navigation.selection.length > 0;
    const timer = setTimeout(() => loadTheRest().catch(toasts.fail), isWanted ? 0 : HEAD_START_MILLISECONDS);
    return () => clearTimeout(timer);
  });

  $effect(() => {
    void [library.changes, navigation.screen, navigation.dialog, toasts.shown, later.rest];
    rescueFocus();
  });

  /** The web view's own menu offers Back and Reload, so it is kept for text only. */
  function onContextMenu(event: MouseEvent): void {
    const isEditing = event.target instanceof Element && event.target.matches("input, textarea");
    if (!isEditing && getSelection()?.isCollapsed) event.preventDefault();
  }
</script>

<svelte:window
  onkeydowncapture={noteInput}
  onpointerdowncapture={noteInput}
  onkeyup={rescueFocus}
  onkeydown={onShortcut}
  oncontextmenu={onContextMenu}
/>

{#if library.view?.first_run}
  <FirstRun suggested={library.view.library} />
{:else if library.view}
  <div class="frame">
    <Sidebar />
    <main>
      <Notices />
      <div class="screens">
        <!-- It stays laid out underneath, so that its scroll position is there on return. -->
        <div class={["screen", { covered: Screen !== null }]}><LibraryScreen /></div>
        {#if Screen}<div class="screen"><Screen /></div>{/if}
      </div>
    </main>
  </div>
  {#if later.rest}<later.rest.Dialogs />{/if}
  {#if navigation.isDragging}<div class="drop">
      <Empty icon={Download} title="Drop to review it" text="Nothing is installed until you say so." />
    </div>{/if}
{/if}
<Toasts />

<style>
  .frame {
    display: flex;
    height: 100vh;
  }
  main {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-width: 0;
  }
  .drop {
    position: fixed;
    inset: 8px;
    z-index: 20;
    display: flex;
    border: 2px dashed var(--accent);
    border-radius: var(--radius-large);
    background: var(--surface);
    opacity: 0.94;
    pointer-events: none;
  }
  .screens {
    position: relative;
    flex: 1;
  }
  .screen {
    position: absolute;
    inset: 0;
    display: flex;
    background: var(--surface);
  }
  .covered {
    visibility: hidden;
  }
</style>
