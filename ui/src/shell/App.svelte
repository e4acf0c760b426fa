<script lang="ts">
  import { Download } from "lucide";
  import LibraryScreen from "../features/library/LibraryScreen.svelte";
  import Empty from "../parts/Empty.svelte";
  import { onDecision } from "../shared/changes";
  import { dialogs } from "../shared/dialogs.svelte";
  import { onCommand } from "../shared/hints";
  import { lazy, preloadComponents } from "../shared/lazy.svelte";
  import { library } from "../shared/library.svelte";
  import { navigation } from "../shared/navigation.svelte";
  import { toasts } from "../shared/toasts.svelte";
  import { connectToBackend } from "./backend-events";
  import { askForDecision } from "./decisions";
  import DialogHost from "./DialogHost.svelte";
  import { keepFocus, restoreFocus, trackInputDevice } from "./focus";
  import Notices from "./Notices.svelte";
  import { actOnce } from "./once";
  import { screens } from "./registry";
  import { remedyFor } from "./remedies";
  import { onShortcut } from "./shortcuts";
  import Sidebar from "./Sidebar.svelte";
  import Toasts from "./Toasts.svelte";

  /** Long enough for the library's list to be painted first. */
  const PRELOAD_DELAY_MILLISECONDS = 400;

  const selectionDetails = lazy(() => import("../features/details/SelectionDetails.svelte"));
  const firstRun = lazy(() => import("../features/first-run/FirstRun.svelte"));
  let isDragging = $state(false);

  onDecision(askForDecision);
  onCommand(remedyFor);
  $effect(actOnce);
  connectToBackend((dragging) => (isDragging = dragging)).catch(toasts.fail);

  const CurrentScreen = $derived(screens[navigation.screen].content?.component ?? null);
  const hasView = $derived(library.view !== null);

  $effect(() => {
    if (!hasView) return;
    const timer = setTimeout(preloadComponents, PRELOAD_DELAY_MILLISECONDS);
    return () => clearTimeout(timer);
  });

  $effect(() => {
    void [library.changeCount, navigation.screen, CurrentScreen, dialogs.current, toasts.shown];
    restoreFocus();
  });

  $effect(() => {
    toasts.isCovered = dialogs.current !== null;
  });

  /** The web view's own menu offers Back and Reload, so it is kept for text only. */
  function onContextMenu(event: MouseEvent): void {
    const isEditing = event.target instanceof Element && event.target.matches("input, textarea");
    if (!isEditing && getSelection()?.isCollapsed) event.preventDefault();
  }
</script>

<svelte:window
  onkeydowncapture={trackInputDevice}
  onpointerdowncapture={trackInputDevice}
  oninputcapture={keepFocus}
  onkeyup={restoreFocus}
  onkeydown={onShortcut}
  oncontextmenu={onContextMenu}
/>

{#if library.view?.first_run}
  {const FirstRun = $derived(firstRun.component)}
  {#if FirstRun}<FirstRun suggested={library.view.library} />{/if}
{:else if library.view}
  <div class="frame">
    <Sidebar />
    <main>
      <Notices />
      <div class="screens">
        <!-- It stays laid out underneath, so that its scroll position is there on return. -->
        <div class={["screen", { covered: CurrentScreen !== null }]}>
          <LibraryScreen details={selectionDetails} />
        </div>
        {#if CurrentScreen}<div class="screen"><CurrentScreen /></div>{/if}
      </div>
    </main>
  </div>
  <DialogHost />
  {#if isDragging}<div class="drop">
      <Empty
        icon={Download}
        title="Drop it here to review it"
        text="Nothing is installed until you confirm."
      />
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
