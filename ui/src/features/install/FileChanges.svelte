<script lang="ts">
  import { ChevronDown, ChevronRight } from "lucide";
  import { SvelteSet } from "svelte/reactivity";
  import { commands, type FileChangeKind, type StagedItem } from "../../api";
  import Diff from "../../parts/Diff.svelte";
  import FailureNotice from "../../parts/FailureNotice.svelte";
  import Icon from "../../parts/Icon.svelte";
  import { load } from "../../shared/loader.svelte";
  import { counted } from "../../shared/words";
  import Clashes from "./Clashes.svelte";
  import { isOpenConflict } from "./clashes.svelte";

  const INITIALLY_OPEN = 5;
  const KINDS: Record<FileChangeKind, string> = {
    added: "added",
    changed: "changed",
    removed: "removed",
    merged: "merged with your edits",
    kept: "your version is kept",
    conflict: "conflicts with your changes",
  };

  const { stage, item }: { stage: string; item: StagedItem } = $props();

  const toggled = new SvelteSet<string>();
  // Slimming a large plugin removes thousands of files, which its list of skills accounts for.
  const changes = $derived(item.changes.filter(({ kind }) => !item.same_version || kind !== "removed"));
  const removed = $derived(item.changes.length - changes.length);
  const open = $derived(
    changes
      .filter(
        ({ path, kind }, position) => kind !== "kept" && position < INITIALLY_OPEN !== toggled.has(path),
      )
      .map(({ path }) => path),
  );
  const diffs = load(async () => {
    const paths = open;
    const texts = await commands.stagedDiffs(stage, item.name, paths);
    return paths.map((path, position) => ({ path, text: texts[position] ?? "" }));
  });
</script>

<Clashes {stage} {item} />
<section class="stack" aria-label="Changes">
  <h2>Changes</h2>
  <FailureNotice failure={diffs.failure} />
  <ul class="card">
    {#if removed > 0}<li class="row">{counted(removed, "file")} will be removed.</li>{/if}
    {#each changes as change (change.path)}
      {const { path, kind, runs, moved_from } = $derived(change)}
      {const isDecided = $derived(kind === "conflict" && !isOpenConflict(stage, change))}
      {const isOpen = $derived(open.includes(path))}
      {const diff = $derived(diffs.value?.find((each) => each.path === path))}
      <li>
        <button
          class="row"
          aria-expanded={isOpen}
          disabled={kind === "kept"}
          onclick={() => toggled.delete(path) || toggled.add(path)}
        >
          {#if isOpen}<Icon shape={ChevronDown} />{:else}<Icon shape={ChevronRight} />{/if}
          <span class="grow clip">
            {path}{#if moved_from}<span class="small">{` from ${moved_from}`}</span>{/if}
          </span>
          {#if runs}<span class="badge warning">can run</span>{/if}
          <span
            class={[
              "badge",
              { danger: kind === "conflict" && !isDecided, accent: kind === "merged" || isDecided },
            ]}
          >
            {isDecided ? "merged as you chose" : KINDS[kind]}
          </span>
        </button>
        {#if isOpen && diff}
          {#if change.clashes.length > 0}<p class="small row">
              This is what would change if you took their side.
            </p>{/if}
          <Diff text={diff.text} />
        {/if}
      </li>
    {:else}
      {#if removed === 0}<li class="row soft">The contents of the files do not change.</li>{/if}
    {/each}
  </ul>
</section>

<style>
  .card {
    overflow: hidden;
  }
  .card > li:not(.row) {
    display: block;
    min-height: 0;
    padding: 0;
  }
  .row {
    display: flex;
    align-items: center;
    gap: 8px;
    width: 100%;
    padding: 8px 12px;
    outline-offset: -2px;
  }
  .row:disabled > :global(svg) {
    visibility: hidden;
  }
</style>
