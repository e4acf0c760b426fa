<script lang="ts">
  import { File as FileIcon, Link } from "lucide";
  import { tick } from "svelte";
  import type { Document, FileEntry } from "../api";
  import { fileSize } from "../shared/words";
  import Empty from "./Empty.svelte";
  import FileView from "./FileView.svelte";
  import Icon from "./Icon.svelte";

  const FIRST_BATCH = 200;

  interface Props {
    files: FileEntry[];
    /** The file being read, or null for the list. */
    file: string | null;
    read: (path: string) => Promise<Document>;
    onedit?: (path: string) => void;
    /** Shows Markdown as an agent reads it, with its frontmatter and comments. */
    asSource?: boolean;
  }

  let { files, file = $bindable(), read, onedit, asSource = false }: Props = $props();
  let shown = $state(FIRST_BATCH);
  let holder: HTMLElement | undefined = $state();

  /** The button that was pressed goes away, so the focus moves to what took its place. */
  async function show(path: string | null): Promise<void> {
    file = path;
    await tick();
    holder?.querySelector("button")?.focus();
  }
</script>

{#if file !== null}
  {const path = $derived(file)}
  <div class="stack" bind:this={holder}>
    <div class="cluster">
      <button class="link" onclick={() => show(null)}>All files</button>
      <span class="grow soft">/ {path}</span>
      {#if onedit}<button class="button" onclick={() => onedit(path)}>Edit</button>{/if}
    </div>
    <FileView
      read={async () => {
        const document = await read(path);
        return asSource ? { ...document, html: null } : document;
      }}
      onfollow={show}
    />
  </div>
{:else if files.length === 0}
  <Empty title="This folder is empty" />
{:else}
  <ul bind:this={holder}>
    {#each files.slice(0, shown) as entry (entry.path)}
      <li>
        <button class="file" onclick={() => show(entry.path)}>
          {#if entry.linked_to}<Icon shape={Link} />{:else}<Icon shape={FileIcon} />{/if}
          <span class="grow clip">{entry.path}</span>
          {#if entry.executable}<span class="badge">executable</span>{/if}
          <span class="small">{entry.linked_to ? "link" : fileSize(entry.size)}</span>
        </button>
      </li>
    {/each}
  </ul>
  {#if files.length > shown}<button class="button" onclick={() => (shown = Infinity)}>
      Show all {files.length}
    </button>{/if}
{/if}

<style>
  .file {
    display: flex;
    align-items: center;
    gap: 8px;
    width: 100%;
    height: var(--control);
    padding: 0 8px;
    border-radius: var(--radius);
  }
  .file :global(svg) {
    color: var(--text-faint);
  }
  .file:hover {
    background: var(--hover);
  }
</style>
