<script lang="ts">
  import type { Runnable, RunnableKind } from "../api";

  const FIRST_BATCH = 8;
  const KINDS: Record<RunnableKind, [label: string, meaning: string]> = {
    hook: ["Hook", "It runs automatically when a certain event happens in the agent."],
    server: ["MCP server", "The agent starts it or connects to it in every session."],
    unknown: [
      "Unknown",
      "Skillkeep does not recognise this, and an agent may run it. It is shown exactly as it is written.",
    ],
    program: ["Program", "The agent starts this program."],
    injected: ["Runs on load", "This shell command runs when the agent loads its skill or command."],
    allowed_tools: ["Pre-approved", "The agent may use these tools without asking you."],
    script: ["Script", "An agent can execute this file."],
  };

  const { runnables, onopen }: { runnables: Runnable[]; onopen: (file: string) => void } = $props();

  let showsAll = $state(false);

  // What is new, or runs by itself, is never folded away.
  const shown = $derived(
    runnables.filter(
      ({ kind, is_new }, position) => showsAll || position < FIRST_BATCH || is_new || kind !== "script",
    ),
  );
</script>

<section class="stack" aria-label="What can run">
  <h2>What can run</h2>
  <ul class="card">
    {#each shown as { kind, file, name, detail, is_new }, position (position)}
      <li>
        <span class="kind soft" title={KINDS[kind][1]}>{KINDS[kind][0]}</span>
        <div class="grow">
          {#if detail}<p class="command selectable">
              {#if name}<span class="soft">{name}</span>{/if} <code>{detail}</code>
            </p>{/if}
          {#if file === ".registry.json"}
            <span class="small">from the marketplace's entry</span>
          {:else}
            <button type="button" class={["link", { small: detail }]} onclick={() => onopen(file)}>
              {file}
            </button>
          {/if}
        </div>
        {#if is_new}<span class="badge warning">new or changed</span>{/if}
      </li>
    {:else}
      <li class="soft">
        It has no hooks, MCP servers, scripts, commands that run on load or pre-approved tools.
      </li>
    {/each}
    {#if shown.length < runnables.length}
      <li>
        <button type="button" class="link" onclick={() => (showsAll = true)}>
          Show {runnables.length - shown.length} more scripts
        </button>
      </li>
    {/if}
  </ul>
</section>

<style>
  .card > li {
    align-items: baseline;
    min-height: 0;
  }
  .kind {
    flex: none;
    width: 88px;
  }
  .command code {
    white-space: pre-wrap;
  }
  .grow {
    overflow-wrap: anywhere;
  }
</style>
