<script lang="ts">
  import { CircleAlert, Info, TriangleAlert } from "lucide";
  import type { Snippet } from "svelte";
  import { neverEmpty, remediesIn } from "../shared/hints";
  import Icon from "./Icon.svelte";
  import Message from "./Message.svelte";

  interface Props {
    tone?: "info" | "warning" | "error";
    text: string;
    /** Buttons. */
    children?: Snippet;
  }

  const { tone = "warning", text, children }: Props = $props();
  const shape = $derived({ info: Info, warning: TriangleAlert, error: CircleAlert }[tone]);
</script>

<div class="notice {tone}" role={tone === "error" ? "alert" : "note"}>
  <Icon {shape} size={15} />
  <p class="grow selectable"><Message text={neverEmpty(text)} /></p>
  {#each remediesIn(text) as { label, run } (label)}
    <button type="button" class="button" onclick={run}>{label}</button>
  {/each}
  {@render children?.()}
</div>

<style>
  .notice {
    display: flex;
    align-items: center;
    gap: 9px;
    min-height: 40px;
    padding: 6px 7px 6px 11px;
    border-radius: var(--radius);
    background: var(--surface-sunken);
    color: var(--text-soft);
  }
  .warning {
    background: var(--warning-wash);
    color: var(--warning);
  }
  .error {
    background: var(--danger-wash);
    color: var(--danger);
  }
</style>
