<!-- What concerns the whole library. -->
<script lang="ts">
  import { commands } from "../api";
  import { mergeEditDialog } from "../features/agents/dialogs";
  import { importDialog } from "../features/import/dialogs";
  import FetchProgress from "../features/install/FetchProgress.svelte";
  import { migrateDialog } from "../features/library/dialogs";
  import { syncNow } from "../features/remote/actions";
  import FailureNotice from "../parts/FailureNotice.svelte";
  import Notice from "../parts/Notice.svelte";
  import { dialogs } from "../shared/dialogs.svelte";
  import { library } from "../shared/library.svelte";
  import { navigation } from "../shared/navigation.svelte";
  import { toasts } from "../shared/toasts.svelte";
  import { counted, sentence } from "../shared/words";

  const importable = $derived(library.overview?.importable ?? []);
  /** Errors are shown above every screen. Suggestions can wait, and are shown only above these two. */
  const showsSuggestions = $derived(navigation.screen === "library" || navigation.screen === "agents");
</script>

<div class="notices">
  <FailureNotice failure={library.view?.error}>
    <button class="button" onclick={() => (navigation.screen = "settings")}>Choose library</button>
  </FailureNotice>
  {#if library.view?.polling}
    <Notice text="{sentence(library.view.polling)} Changes on disk may take up to 10 seconds to appear here.">
      <button class="button" onclick={() => commands.refresh()}>Refresh</button>
    </Notice>
  {/if}
  {#if (showsSuggestions || navigation.screen === "settings") && library.overview?.remote?.problem}
    <Notice text="The last sync did not finish: {library.overview.remote.problem}.">
      <button class="button" onclick={syncNow}>Sync again</button>
    </Notice>
  {/if}
  {#if showsSuggestions && library.overview?.migratable}
    <Notice
      tone="info"
      text="This library has {counted(
        library.overview.migratable,
        'on/off setting',
      )} from another tool, which Skillkeep can convert."
    >
      <button class="button" onclick={() => migrateDialog.open()}>Migrate…</button>
    </Notice>
  {/if}
  {#if showsSuggestions && importable.length > 0}
    <Notice
      tone="info"
      text="Your agents have {counted(
        importable.length,
        'skill',
      )} that you have not imported into the library."
    >
      <button class="button quiet" onclick={() => commands.dismissImportable(importable).catch(toasts.fail)}>
        Dismiss
      </button>
      <button class="button" onclick={() => importDialog.open()}>Import…</button>
    </Notice>
  {/if}
  {#each library.overview?.edits.slice(0, showsSuggestions ? 1 : 0) ?? [] as { id } (id)}
    <Notice
      text="Your agents made {counted(
        library.overview?.edits.length ?? 0,
        'edit',
      )} that could not be copied into the library automatically."
    >
      <button class="button" onclick={() => mergeEditDialog.open({ id })}>Merge…</button>
    </Notice>
  {/each}
  {#if dialogs.current === null}<FetchProgress />{/if}
</div>

<style>
  .notices > :global(div) {
    --control: 24px;
    min-height: 34px;
    padding: 4px 12px;
    border-radius: 0;
    border-bottom: 1px solid var(--line);
  }
</style>
