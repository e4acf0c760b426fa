<script lang="ts">
  import type { Decision, Side, SyncAnswers } from "../../api";
  import Modal from "../../parts/Modal.svelte";
  import { sentence } from "../../shared/words";
  import Excerpt from "../health/Excerpt.svelte";
  import FetchProgress from "../install/FetchProgress.svelte";
  import { sync } from "./actions";

  const SIDES = [
    { side: "mine", label: "This machine's" },
    { side: "theirs", label: "The other's" },
  ] as const;

  interface Props {
    questions: Decision & { decision: "sync" };
    clone: string | null;
    /** Those that were given to earlier questions. */
    answers: SyncAnswers;
  }

  const { questions, clone, answers }: Props = $props();

  const sides: Record<string, Side> = $state({});
  /** By the ids that they were given for, since this dialog is reused for the next questions. */
  const ticks: Record<string, boolean> = $state({});

  const { clashes, findings, secrets } = $derived(questions);
  const groups = $derived(
    [
      {
        title: "High risks in what would arrive",
        consent: "I have read them, and want them on this machine",
        items: findings,
      },
      {
        title: "What would be sent, and looks like a secret",
        consent: "Send it all the same",
        items: secrets,
      },
    ]
      .filter(({ items }) => items.length > 0)
      .map((group) => ({ ...group, key: group.items.map(({ id }) => id).join() })),
  );
  const isOpen = $derived(clashes.some(({ id }) => !sides[id]) || groups.some(({ key }) => !ticks[key]));

  const shortened = (path: string): string => path.replace(/^plugins\//, "");

  function go(): Promise<void> {
    const accepted = [...(answers.accepted ?? []), ...[...findings, ...secrets].map(({ id }) => id)];
    return sync(clone, { sides: { ...answers.sides, ...sides }, accepted });
  }
</script>

<Modal title="The sync needs your decision" isWide action={{ label: "Sync", isDisabled: isOpen, run: go }}>
  <p class="soft">
    Nothing has been changed or sent yet.
    {clashes.length > 0
      ? "Edits that do not clash are merged, and the version that you do not choose goes to the archive."
      : ""}
  </p>
  {#each clashes as { id, path, places } (id)}
    <div class="card" role="group" aria-label={shortened(path)}>
      <div>
        <span class="grow clip" title={path}>{shortened(path)}</span>
        {#each SIDES as { side, label } (side)}
          <button
            type="button"
            class={["button", { primary: sides[id] === side }]}
            aria-pressed={sides[id] === side}
            onclick={() => (sides[id] = side)}
          >
            {label}
          </button>
        {/each}
      </div>
      {#each places as place, position (position)}
        <div class="versions">
          {#each SIDES as { side, label } (side)}
            <div class={["version", { taken: sides[id] === side }]}>
              <p class="small">{label}{place.line > 0 ? `, at line ${place.line}` : ""}</p>
              {#if place[side] === ""}<em class="soft">No lines</em>{:else}<code class="selectable">
                  {place[side].trimEnd()}
                </code>{/if}
            </div>
          {/each}
        </div>
      {:else}
        <p class="soft">Both machines changed this file, and it is not text that can be merged.</p>
      {/each}
    </div>
  {/each}
  {#each groups as { title, consent, items, key } (key)}
    <h2>{title}</h2>
    <div class="card">
      {#each items as item (item.id)}
        <div>
          <div class="grow">
            <p>{sentence(item.message)}</p>
            {#each findings.filter(({ id }) => id === item.id) as finding (finding.id)}<Excerpt
                {finding}
              />{/each}
            <p class="small selectable">{shortened(item.path)}:{item.line}</p>
          </div>
        </div>
      {/each}
      <label><input type="checkbox" bind:checked={ticks[key]} />{consent}</label>
    </div>
  {/each}
  <FetchProgress />
</Modal>

<style>
  .card > .versions {
    display: grid;
    grid-template-columns: repeat(2, minmax(0, 1fr));
    align-items: stretch;
  }
  .version {
    padding: 6px 10px;
    border-radius: var(--radius);
    background: var(--surface-sunken);
  }
  .taken {
    background: var(--accent-wash);
  }
  code {
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
</style>
