<script lang="ts">
  import type { IconNode } from "lucide";
  import type { Snippet } from "svelte";
  import Icon from "./Icon.svelte";

  interface Props {
    icon?: IconNode;
    title: string;
    text?: string;
    children?: Snippet;
  }

  const { icon, title, text, children }: Props = $props();
</script>

<div class="empty soft">
  {#if icon}<Icon shape={icon} size={30} weight={1.4} />{/if}
  <h2>{title}</h2>
  {#if text}<p>{text}</p>{/if}
  {#if children}<div class="cluster">{@render children()}</div>{/if}
</div>

<style>
  .empty {
    display: flex;
    flex: 1;
    flex-direction: column;
    align-items: center;
    justify-content: center;
    gap: 6px;
    max-width: 440px;
    margin: 0 auto;
    padding: 32px 24px;
    text-align: center;
    text-wrap: balance;
    overflow-wrap: anywhere;
  }
  h2 {
    color: var(--text);
  }
  .cluster {
    justify-content: center;
    margin-top: 8px;
  }
</style>
