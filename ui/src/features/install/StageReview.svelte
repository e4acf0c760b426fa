<script lang="ts">
  import { untrack } from "svelte";
  import { asFailure, commands, type Failure, type Impact, type Stage, type StagedItem } from "../../api";
  import FailureNotice from "../../parts/FailureNotice.svelte";
  import ImpactList from "../../parts/ImpactList.svelte";
  import Notice from "../../parts/Notice.svelte";
  import Page from "../../parts/Page.svelte";
  import { showReport } from "../../shared/changes";
  import { library } from "../../shared/library.svelte";
  import { toasts } from "../../shared/toasts.svelte";
  import { counted, sentence } from "../../shared/words";
  import { skillList } from "../library/list.svelte";
  import { answersTo, openConflicts } from "./clashes.svelte";
  import { fetching } from "./fetching.svelte";
  import ItemReview from "./ItemReview.svelte";
  import RemovedSkills from "./RemovedSkills.svelte";
  import { approvedBy, countedMembers, membersOf, narrowed, tickedMembers } from "./members";
  import { review } from "./review.svelte";
  import ReviewSummary from "./ReviewSummary.svelte";
  import VerdictBadge from "./VerdictBadge.svelte";

  const VERBS = {
    install: "Install",
    name_taken: "Install",
    unchanged: "Keep",
    update: "Update",
    repair: "Repair",
  };

  const { stage }: { stage: Stage } = $props();

  // The screen makes a new component for each stage.
  const draft = untrack(() => review.draftOf(stage.stage));
  const { names, ticks, bundle, skipped, acceptMismatch, acceptRisk, replaceEdits } = $derived(draft);

  let impact: Impact | null = $state.raw(null);
  let failure: Failure | undefined = $state.raw();
  let isBusy = $state(false);

  const only = $derived(stage.items.length === 1 ? stage.items[0] : undefined);
  const isSync = $derived(stage.source.endsWith("skillkeep.lock"));
  const included = $derived(
    stage.items.filter(({ name }) => !skipped.has(name) && ticks[name]?.length !== 0),
  );
  const wanted = $derived(included.map((item) => narrowed(item, ticks[item.name])));
  const first = $derived(wanted.find((item) => item.effect !== "unchanged") ?? stage.items[0]);
  const verb = $derived(first?.same_version ? "Change" : VERBS[first?.effect ?? "install"]);
  /** What is ticked and not staged has to be fetched and shown first. */
  const unseen = $derived(
    included.flatMap((item) =>
      membersOf(item).filter((one) => !one.chosen && ticks[item.name]?.includes(one.id)),
    ),
  );
  const label = $derived.by(() => {
    if (unseen.length > 0) return `Add ${unseen.length} to the review`;
    const count = only && ticks[only.name] ? ` ${ticks[only.name]?.length} of ${membersOf(only).length}` : "";
    const approved = isSync ? "" : approvedBy(wanted);
    return `${verb}${count}${impact ? " anyway" : ""}${approved && ` and approve ${approved}`}`;
  });
  const hasMismatch = $derived(wanted.some((item) => item.verification === "mismatch"));
  const isRisky = $derived(wanted.some((item) => item.risky));
  const conflicts = $derived(openConflicts(stage.stage, wanted));
  const isReady = $derived(
    wanted.length > 0 &&
      (unseen.length > 0 ||
        ((acceptMismatch || !hasMismatch) && (acceptRisk || !isRisky) && (replaceEdits || conflicts === 0))),
  );

  /** Other ticks make another stage. It goes straight in if it has nothing that was not shown. */
  async function submit(): Promise<void> {
    if (Object.keys(ticks).length === 0) return commit(stage.stage, [...skipped]);
    const chosen = { ...ticks, ...Object.fromEntries([...skipped].map((name) => [name, []])) };
    const seen = new Set(acceptRisk ? wanted.flatMap((item) => item.findings.map(({ id }) => id)) : []);
    const isSeen = ({ risky, findings }: StagedItem): boolean =>
      !risky || findings.every(({ id, risk }) => risk !== "high" || seen.has(id));
    const [approved, hasUnseen] = [approvedBy(wanted), unseen.length > 0];
    const next = await fetching.track(() => commands.choose(stage.stage, chosen));
    if (!next) return;
    if (hasUnseen || !next.items.every(isSeen) || approvedBy(next.items) !== approved)
      review.show(next.stage);
    else {
      review.stage = next.stage;
      await commit(next.stage, []);
    }
  }

  async function commit(id: string, skip: string[]): Promise<void> {
    const accepted = {
      accept_mismatch: acceptMismatch,
      accept_risk: acceptRisk,
      replace_edits: replaceEdits,
      clashes: answersTo(stage.stage),
      names: Object.fromEntries(
        Object.entries(names).filter(
          ([item, name]) => name !== "" && included.some((one) => one.name === item),
        ),
      ),
      bundle: bundle !== "personal" && wanted.some((item) => item.is_skill) ? bundle : null,
      skip,
    };
    const request = { kind: "commit", stage: id, accepted } as const;
    const outcome = await commands.change(request, impact ? "consent" : "ask");
    if (!("decision" in outcome)) {
      if (isSync) review.leave();
      else if (outcome.ids[0] === undefined) skillList.show(null);
      else skillList.reveal(outcome.ids[0]);
      await showReport(outcome, request);
    } else if (outcome.decision === "dependents") {
      impact = outcome.impact;
    } else if (outcome.decision === "name") {
      failure = { code: "E004", message: outcome.reason, context: null, help: "give it another name" };
    } else {
      // The library changed under the review, which is read again.
      library.markChanged();
    }
  }

  async function discard(): Promise<void> {
    await commands.discard(stage.stage);
    review.leave();
    toasts.show({ text: "Discarded. Your library has not changed." });
  }

  function run(work: () => Promise<void>): void {
    [isBusy, failure] = [true, undefined];
    void work()
      .catch((thrown: unknown) => (failure = asFailure(thrown)))
      .finally(() => (isBusy = false));
  }
</script>

<div class="review">
  <Page
    title={only
      ? `${only.effect === "unchanged" ? "Already installed:" : verb} ${only.id}`
      : `${verb} ${counted(wanted.length, "plugin")}`}
    text={only
      ? (only.description ?? undefined)
      : "Choose Details to see what a plugin contains and what it can run."}
  >
    {#if !only}
      <ReviewSummary
        members={included.flatMap((item) => tickedMembers(item, ticks[item.name]))}
        items={wanted}
      />
    {/if}
    {#if stage.notes.length + stage.failures.length > 0}
      <div class="stack">
        {#each stage.notes as note (note)}<Notice tone="info" text={sentence(note)} />{/each}
        {#each stage.failures as { name, error }, position (position)}
          <Notice text={`\`${name}\` was skipped: ${error.message}.`} />
        {/each}
      </div>
    {/if}
    {#if only}
      <ItemReview
        stage={stage.stage}
        item={only}
        bind:names={draft.names}
        bind:ticks={draft.ticks}
        bind:bundle={draft.bundle}
      />
    {:else}
      <ul class="card" aria-label="Staged plugins">
        {#each stage.items as item (item.name)}
          {const isOpen = $derived(draft.opened === item.name)}
          <li>
            <input
              type="checkbox"
              aria-label="Include {item.id}"
              checked={!skipped.has(item.name)}
              onchange={() => skipped.delete(item.name) || skipped.add(item.name)}
            />
            <div class="grow">
              <p class="clip">
                {item.id} <span class="small">{countedMembers(tickedMembers(item, ticks[item.name]))}</span>
              </p>
              <p class="small clip" title={item.description}>{item.description}</p>
            </div>
            {#if item.effect === "name_taken"}<span class="badge warning">name taken</span>{/if}
            {#if item.effect === "unchanged"}<span class="badge">installed</span>{/if}
            {#if item.changes.some((change) => change.kind === "conflict")}<span class="badge warning">
                conflict
              </span>{/if}
            {#if item.runnables.length > 0}<span class="badge warning">
                {item.runnables.length} can run
              </span>{/if}
            {#if item.risky}<span class="badge danger">high risk</span>{/if}
            <VerdictBadge verdict={item.verification} />
            <button
              class="button quiet"
              aria-label="Details of {item.id}"
              aria-expanded={isOpen}
              onclick={() => (draft.opened = isOpen ? null : item.name)}
            >
              {isOpen ? "Close" : "Details"}
            </button>
          </li>
          {#if isOpen}<li class="opened">
              <ItemReview
                stage={stage.stage}
                {item}
                bind:names={draft.names}
                bind:ticks={draft.ticks}
                bind:bundle={draft.bundle}
              />
            </li>{/if}
        {/each}
      </ul>
    {/if}
  </Page>
  <footer class="stack">
    <FailureNotice {failure} />
    <RemovedSkills items={wanted} />
    {#if impact}
      <Notice text="The new version removes something that the skills below require." />
      <ImpactList {impact} />
    {/if}
    <div class="cluster">
      <div class="grow stack consents">
        {#if hasMismatch}
          <label>
            <input type="checkbox" name="accept-mismatch" bind:checked={draft.acceptMismatch} />Continue even
            though the hash does not match
          </label>
        {/if}
        {#if isRisky}
          <label>
            <input type="checkbox" name="accept-risk" bind:checked={draft.acceptRisk} />I have read the
            high-risk findings, and accept them
          </label>
        {/if}
        {#if conflicts > 0}
          <label>
            <input type="checkbox" name="replace-edits" bind:checked={draft.replaceEdits} />
            Replace my changes to {counted(conflicts, "file")}, and keep my version in the archive
          </label>
        {/if}
      </div>
      <button class="button" disabled={isBusy} onclick={() => run(discard)}>Discard</button>
      <button
        class={["button", hasMismatch || isRisky || impact ? "danger" : "primary"]}
        disabled={isBusy || !isReady}
        onclick={() => run(submit)}
      >
        {label}
      </button>
    </div>
  </footer>
</div>

<style>
  .review {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-width: 0;
  }
  footer {
    padding: 10px var(--gutter);
    border-top: 1px solid var(--line);
  }
  .consents {
    gap: 4px;
  }
  label {
    display: flex;
    align-items: center;
    gap: 8px;
  }
  .opened {
    display: block;
    padding: 16px;
  }
</style>
