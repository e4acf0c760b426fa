<script lang="ts">
  import { Archive } from "lucide";
  import { commands } from "../../api";
  import Empty from "../../parts/Empty.svelte";
  import FailureNotice from "../../parts/FailureNotice.svelte";
  import Page from "../../parts/Page.svelte";
  import { tryChange } from "../../shared/changes";
  import { library } from "../../shared/library.svelte";
  import { load } from "../../shared/loader.svelte";
  import { when } from "../../shared/words";
  import { mergeEditDialog } from "../agents/dialogs";
  import ArchivePreview from "./ArchivePreview.svelte";
  import { deleteDialog } from "./dialogs";

  let previewed: string | null = $state(null);

  const archive = load(() => commands.archive());
  const entries = $derived(archive.value ?? []);
</script>

<Page
  title="Archive"
  text="Everything that you uninstall is kept here until you delete it, so that you can restore it."
>
  {#snippet actions()}
    {#if entries.length > 1}<button class="button danger" onclick={() => deleteDialog.open({ entries })}>
        Empty the archive…
      </button>{/if}
  {/snippet}
  <FailureNotice failure={archive.failure} />
  {#if entries.length > 0}
    <ul class="card" aria-label="Archive">
      {#each entries as entry (entry.id)}
        {const isOpen = $derived(previewed === entry.id)}
        <li>
          <div class="grow">
            <div class="cluster">
              {entry.item}
              {#if entry.is_bundle}<span class="badge">bundle</span>{/if}
              {#if entry.replaced}<span class="badge">other version</span>{/if}
              {#if entry.has_edits}<span class="badge accent">has your edits</span>{/if}
              {#if entry.unmerged}<span class="badge warning">needs merging</span>{/if}
              {#if entry.linked_to}<span class="badge">link</span>{/if}
            </div>
            <p class="small">
              {[when(entry.archived_at), entry.version && `v${entry.version}`, entry.reason]
                .filter(Boolean)
                .join(" · ")}
            </p>
          </div>
          <button
            class="button quiet"
            aria-expanded={isOpen}
            onclick={() => (previewed = isOpen ? null : entry.id)}
          >
            {isOpen ? "Hide" : "Preview"}
          </button>
          <button class="button quiet" onclick={() => deleteDialog.open({ entries: [entry] })}>
            Delete…
          </button>
          {const swaps = $derived(entry.replaced && library.has(entry.item))}
          {#if entry.unmerged}
            <button class="button" onclick={() => mergeEditDialog.open({ id: entry.id })}> Merge… </button>
          {:else}
            <button
              class="button"
              onclick={() =>
                tryChange(
                  swaps
                    ? { kind: "rollback", id: entry.id, leaving: null }
                    : { kind: "restore", id: entry.id },
                )}
            >
              {swaps ? "Swap in" : "Restore"}
            </button>
          {/if}
          {#if isOpen}<ArchivePreview id={entry.id} />{/if}
        </li>
      {/each}
    </ul>
  {:else if !archive.failure}
    <Empty icon={Archive} title={archive.value ? "The archive is empty" : "Reading…"} />
  {/if}
</Page>

<style>
  li {
    flex-wrap: wrap;
    gap: 8px 4px;
  }
</style>
