<script lang="ts">
  import { type Clash, type ClashKind, commands, type Resolution } from "../../api";
  import Notice from "../../parts/Notice.svelte";
  import { library } from "../../shared/library.svelte";
  import { toasts } from "../../shared/toasts.svelte";
  import { answer, answersTo } from "./clashes.svelte";

  const CAPTIONS: Record<Resolution, string> = {
    mine: "Mine",
    theirs: "Theirs",
    both: "Both",
    edited: "My editor…",
  };
  const WHOLE_FILE: Record<Exclude<ClashKind, "lines">, string> = {
    not_text: "You both changed this file, and it is not text that can be merged.",
    source_removed: "You edited this file, and the new version has removed it.",
    you_removed: "You removed this file, and the new version has changed it.",
    in_the_way: "One of you has a file where the other has a folder.",
  };

  const { stage, name, path, clash }: { stage: string; name: string; path: string; clash: Clash } = $props();

  const chosen = $derived(answersTo(stage)[clash.id]);
  const place = $derived(clash.kind === "lines" ? `${path}, line ${clash.line}` : path);
  const offered: Resolution[] = $derived(
    clash.kind === "lines" ? ["mine", "theirs", "both", "edited"] : ["mine", "theirs"],
  );
  const isTaken = (side: Resolution): boolean => chosen === side || chosen === "both";

  async function choose(resolution: Resolution): Promise<void> {
    if (resolution === "edited") await commands.editClash(stage, name, clash.id);
    answer(stage, [clash], resolution);
  }
</script>

{#snippet lines(label: string, text: string, tone: "context" | "base" | "side" | "taken")}
  <div class={["lines", tone]}>
    <span class="small">{label}</span>
    {#if text === ""}<em class="soft">No lines</em>{:else}<code class="selectable">
        {text.slice(0, -1)}
      </code>{/if}
  </div>
{/snippet}

<div class="clash" role="group" aria-label={place}>
  <div class="cluster head">
    <span class="grow clip" title={place}>{place}</span>
    {#each offered as resolution (resolution)}
      <button
        class={["button", { primary: chosen === resolution }]}
        aria-pressed={chosen === resolution}
        onclick={() => choose(resolution).catch(toasts.fail)}
      >
        {CAPTIONS[resolution]}
      </button>
    {/each}
  </div>
  {#if clash.kind === "lines"}
    {#if clash.before}{@render lines("", clash.before, "context")}{/if}
    {#if clash.base !== null}{@render lines("Base", clash.base, "base")}{/if}
    {@render lines("Mine", clash.mine, isTaken("mine") ? "taken" : "side")}
    {@render lines("Theirs", clash.theirs, isTaken("theirs") ? "taken" : "side")}
    {#if chosen === "edited" && clash.edited !== null}{@render lines("Edited", clash.edited, "taken")}{/if}
    {#if clash.after}{@render lines("", clash.after, "context")}{/if}
    {#if chosen === "edited" && clash.edited === null}
      <Notice
        text="In your editor, leave only the lines that you want, without the markers, and save the file."
      >
        <button class="button" onclick={() => library.markChanged()}>I have saved it</button>
      </Notice>
    {/if}
  {:else}
    <p class="soft">{WHOLE_FILE[clash.kind]}</p>
  {/if}
</div>

<style>
  .clash {
    overflow: hidden;
    border: 1px solid var(--line);
    border-radius: var(--radius);
  }
  .head,
  p {
    padding: 8px 12px;
  }
  .head {
    border-bottom: 1px solid var(--line);
  }
  .lines {
    display: grid;
    grid-template-columns: 48px minmax(0, 1fr);
    align-items: baseline;
    padding: 3px 12px;
  }
  code {
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
  .context {
    color: var(--text-faint);
  }
  .base {
    background: var(--surface-sunken);
  }
  .side {
    background: var(--warning-wash);
  }
  .taken {
    background: var(--accent-wash);
  }
</style>
