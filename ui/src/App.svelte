<script lang="ts">
  import { commands } from "./api";
  import Dialogs from "./dialogs/Dialogs.svelte";
  import LibraryScreen from "./library/LibraryScreen.svelte";
  import FailureNotice from "./parts/FailureNotice.svelte";
  import Notice from "./parts/Notice.svelte";
  import { counted, sentence } from "./parts/words";
  import Activity from "./screens/Activity.svelte";
  import Agents from "./screens/Agents.svelte";
  import Archive from "./screens/Archive.svelte";
  import FirstRun from "./screens/FirstRun.svelte";
  import Settings from "./screens/Settings.svelte";
  import { noteInput, rescueFocus } from "./shell/focus";
  import { onShortcut } from "./shell/shortcuts";
  import Sidebar from "./shell/Sidebar.svelte";
  import Toasts from "./shell/Toasts.svelte";
  import { connect } from "./state/errands";
  import { library } from "./state/library.svelte";
  import { navigation } from "./state/navigation.svelte";
  import { toasts } from "./state/toasts.svelte";

  connect().catch(toasts.fail);

  const Screen = $derived(
    { library: null, agents: Agents, activity: Activity, archive: Archive, settings: Settings }[
      navigation.screen
    ],
  );

  $effect(() => {
    void [library.changes, navigation.screen, navigation.dialog, toasts.shown];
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
      <div class="notices stack">
        <FailureNotice failure={library.view.error}>
          <button class="button" onclick={() => (navigation.screen = "settings")}>Choose library</button>
        </FailureNotice>
        {#if library.view.polling}
          <Notice text="{sentence(library.view.polling)} Changes on disk take up to 10 seconds to show.">
            <button class="button" onclick={() => commands.refresh()}>Refresh</button>
          </Notice>
        {/if}
        {#if library.overview?.migratable}
          <Notice
            tone="info"
            text="Found {counted(library.overview.migratable, 'on/off setting')} from an earlier tool."
          >
            <button class="button" onclick={() => (navigation.dialog = { kind: "migrate" })}>Migrate…</button>
          </Notice>
        {/if}
      </div>
      <div class="screens">
        <!-- It stays laid out underneath, so that its scroll position is there on return. -->
        <div class={["screen", { covered: Screen !== null }]}><LibraryScreen /></div>
        {#if Screen}<div class="screen"><Screen /></div>{/if}
      </div>
    </main>
  </div>
  <Dialogs />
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
  .notices:has(> :global(*)) {
    padding: 8px;
    border-bottom: 1px solid var(--line);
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
