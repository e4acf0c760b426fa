<script lang="ts">
  import { commands, type Document } from "../api";
  import { toasts } from "../shared/toasts.svelte";
  import Empty from "./Empty.svelte";

  const { document, onfollow }: { document: Document; onfollow: (path: string) => void } = $props();

  /** Web links go to the browser, and relative ones to the file they name. The window never navigates. */
  function follow(event: MouseEvent): void {
    const link = event.target instanceof Element ? event.target.closest("a")?.getAttribute("href") : null;
    if (!link) return;
    event.preventDefault();
    const target = new URL(link, `file:///${document.path}`);
    if (target.protocol !== "file:") commands.openLink(link).catch(toasts.fail);
    else if (!link.startsWith("#")) onfollow(decodeURIComponent(target.pathname.slice(1)));
  }
</script>

{#if document.html !== null}
  <div class="prose selectable" role="presentation" onclick={follow} onauxclick={follow}>
    <!-- eslint-disable-next-line svelte/no-at-html-tags -- core has sanitised it -->
    {@html document.html}
  </div>
{:else if document.text !== null}
  <div class="prose selectable"><pre>{document.text}</pre></div>
{:else}
  <Empty title="This is a binary file" />
{/if}

<style>
  .prose {
    line-height: 1.6;
    overflow-wrap: anywhere;
  }
  .prose :global {
    :is(p, ul, ol, pre, table, blockquote) {
      margin: 0 0 10px;
    }
    :is(h1, h2, h3, h4) {
      margin: 20px 0 6px;
      font-size: var(--size-text);
    }
    h1 {
      font-size: 16px;
    }
    h2 {
      font-size: 14.5px;
    }
    > :first-child {
      margin-top: 0;
    }
    :is(ul, ol) {
      padding-left: 22px;
    }
    ul {
      list-style: disc;
    }
    a[href] {
      color: var(--accent-text);
    }
    :not(pre) > code {
      padding: 1px 4px;
      border-radius: 4px;
      background: var(--surface-sunken);
    }
    pre {
      padding: 10px 12px;
      border-radius: var(--radius);
      background: var(--surface-sunken);
      white-space: pre-wrap;
    }
    blockquote {
      padding-left: 12px;
      border-left: 3px solid var(--line-strong);
      color: var(--text-soft);
    }
    table {
      display: block;
      overflow-x: auto;
      overflow-wrap: normal;
      border-collapse: collapse;
    }
    :is(th, td) {
      padding: 4px 10px;
      border: 1px solid var(--line);
      text-align: left;
    }
    hr {
      margin: 16px 0;
      border: 0;
      border-top: 1px solid var(--line);
    }
  }
</style>
