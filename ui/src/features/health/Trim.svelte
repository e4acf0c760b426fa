<!-- Proposes what to take out of the agents' lists. Each choice of the user's makes it work out the rest again. -->
<script lang="ts">
  import { commands, type TrimAction, type TrimStep } from "../../api";
  import Empty from "../../parts/Empty.svelte";
  import FailureNotice from "../../parts/FailureNotice.svelte";
  import Notice from "../../parts/Notice.svelte";
  import { tryChange } from "../../shared/changes";
  import { library } from "../../shared/library.svelte";
  import { load } from "../../shared/loader.svelte";
  import { capitalised, counted, sentence } from "../../shared/words";
  import { skillList } from "../library/list.svelte";
  import { startCountingDialog } from "../usage/dialogs";
  import BudgetBar from "./BudgetBar.svelte";
  import { shareOf } from "./words";

  const FIRST_BATCH = 50;
  const ACTIONS: Record<TrimAction, string> = {
    keep: "Keep",
    manual_only: "Manual-only",
    project_only: "Its projects",
    off: "Off",
  };

  let agent: string | null = $state(null);
  let choices: Record<string, TrimAction> = $state.raw({});
  let shown = $state(FIRST_BATCH);

  const proposal = load(async () => {
    const present = Object.fromEntries(Object.entries(choices).filter(([id]) => library.has(id)));
    return { asked: JSON.stringify([agent, choices]), trim: await commands.proposeTrim(agent, present) };
  });
  const trim = $derived(proposal.value?.trim);
  /** What is applied must be what is shown for the user's latest choice. */
  const isCurrent = $derived(proposal.value?.asked === JSON.stringify([agent, choices]));
  const changes = $derived(trim?.steps.filter(({ action }) => action !== "keep") ?? []);
  const agents = $derived(trim?.lists.filter(({ project }) => project === null) ?? []);

  function choose({ id }: TrimStep, action: TrimAction): void {
    choices = { ...choices, [id]: action };
  }

  async function apply(): Promise<void> {
    const steps = Object.fromEntries(changes.map(({ id, action }) => [id, action]));
    if (await tryChange({ kind: "trim", steps }, "consent")) choices = {};
  }
</script>

<FailureNotice failure={proposal.failure} />
{#if trim?.lists.length === 0}
  <Empty title="Nothing to trim" text="No connected agent is known to limit its list of skills." />
{:else if trim}
  <section class="stack">
    <div class="cluster">
      <h2 class="grow">{changes.length > 0 ? "Each agent's list, before and after" : "Each agent's list"}</h2>
      {#if agent !== null}<button class="link" onclick={() => (agent = null)}>
          Trim for every agent
        </button>{/if}
    </div>
    <ul class="card" aria-label="Before and after">
      {#each trim.lists as { agent: id, name, project, budget, before, after }, position (position)}
        <li>
          <div class="name">
            <p class="clip">{name}{project === null ? "" : ` in ${project}`}</p>
            {#if project === null && agents.length > 1 && before > budget}
              <button
                class="link small-link"
                aria-label="Only this agent: {name}"
                onclick={() => (agent = id)}
              >
                Only this agent
              </button>
            {/if}
          </div>
          <div class="grow lengths">
            {#each before === after ? [before] : [before, after] as length, row (row)}
              <span class="small">{row === 0 ? "Now" : "After"}</span>
              <BudgetBar {length} limit={budget} scale={Math.max(before, budget)} />
              <span class="small">{shareOf(length, budget)}</span>
            {/each}
          </div>
        </li>
      {/each}
    </ul>
    {#each trim.notes as note (note)}<Notice text={sentence(note)} />{/each}
  </section>
  {#if trim.steps.length > 0}
    <section class="stack">
      <div class="cluster">
        <div class="grow">
          <h2>{counted(changes.length, "change")}</h2>
          <p class="small">
            You can still call a manual-only skill by name. One Undo takes all of this back.
          </p>
        </div>
        <button class="button primary" disabled={!isCurrent || changes.length === 0} onclick={apply}>
          Trim now
        </button>
      </div>
      {#if !trim.knows_usage}
        <Notice tone="info" text="With counted uses, this would start with what you do not use.">
          <button class="button" onclick={() => startCountingDialog.open()}>Count uses…</button>
        </Notice>
      {/if}
      <ul class="card" aria-label="Changes">
        {#each trim.steps.slice(0, shown) as step (step.id)}
          <li>
            <div class="grow">
              <button class="link" onclick={() => skillList.reveal(step.id)}>{step.id}</button>
              <p class="small">
                {capitalised(step.reason)}.{step.saves > 0
                  ? ` This saves ${counted(step.saves, "character")}.`
                  : ""}
              </p>
            </div>
            <div class="choices" role="group" aria-label="What to do with {step.id}">
              {#each step.choices as action (action)}
                <button
                  aria-pressed={(choices[step.id] ?? step.action) === action}
                  onclick={() => choose(step, action)}
                >
                  {ACTIONS[action]}
                </button>
              {/each}
            </div>
          </li>
        {/each}
        {#if trim.steps.length > shown}
          <li>
            <button class="link" onclick={() => (shown += 200)}>
              Show more ({trim.steps.length} in all)
            </button>
          </li>
        {/if}
      </ul>
    </section>
  {:else if trim.notes.length === 0}
    <p class="soft">Every list fits its budget, so there is nothing to trim.</p>
  {/if}
{:else if !proposal.failure}
  <Empty title="Working it out…" />
{/if}

<style>
  .name {
    flex: none;
    width: 30%;
  }
  .small-link {
    font-size: var(--size-small);
  }
  .lengths {
    display: grid;
    grid-template-columns: 32px 1fr 112px;
    align-items: center;
    gap: 0 10px;
  }
  .choices {
    display: flex;
    flex: none;
    padding: 2px;
    border-radius: var(--radius);
    background: var(--surface-sunken);
  }
  .choices button {
    padding: 2px 9px;
    border-radius: 4px;
    color: var(--text-soft);
    font-size: 12px;
  }
  .choices [aria-pressed="true"] {
    background: var(--accent-wash);
    color: var(--accent-text);
    box-shadow: 0 0 0 1px var(--accent);
  }
</style>
