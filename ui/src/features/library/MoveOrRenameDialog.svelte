<!-- Moving and renaming, with the impact of what has been typed so far. -->
<script lang="ts">
  import { untrack } from "svelte";
  import type { Request } from "../../api";
  import BundleField from "../../parts/BundleField.svelte";
  import FailureNotice from "../../parts/FailureNotice.svelte";
  import ImpactList from "../../parts/ImpactList.svelte";
  import Modal from "../../parts/Modal.svelte";
  import Notice from "../../parts/Notice.svelte";
  import { applyChange, sendChange } from "../../shared/changes";
  import { load } from "../../shared/loader.svelte";
  import { lastPart, listed, sentence } from "../../shared/words";
  import { skillList } from "./list.svelte";

  const TYPING_PAUSE_MILLISECONDS = 150;

  const { subject }: { subject: { kind: "move"; ids: string[] } | { kind: "rename"; id: string } } = $props();
  const original = untrack(() => (subject.kind === "rename" ? lastPart(subject.id) : ""));

  let typed = $state(original);

  const verb = $derived(subject.kind === "move" ? "Move" : "Rename");
  const name = $derived(typed.trim());
  const request: Request = $derived(
    subject.kind === "move"
      ? { kind: "move", ids: subject.ids, bundle: name }
      : { kind: "rename", id: subject.id, name },
  );
  const preview = load(async () => {
    const [asked, wanted] = [name, request];
    await new Promise((resume) => setTimeout(resume, TYPING_PAUSE_MILLISECONDS));
    return asked === name && asked !== original && asked !== ""
      ? { asked, report: await sendChange(wanted, "preview") }
      : null;
  });
  const report = $derived(preview.value?.asked === name ? preview.value.report : null);
  const breaks = $derived(
    report !== null && report.impact.required.length + report.impact.bundles.length > 0,
  );

  async function run(): Promise<void> {
    // Consent is given only to what has been shown.
    const done = await applyChange(request, breaks ? "consent" : "ask");
    if (!done) throw new Error("this would break other skills. Check the list above, then confirm again");
    if (done.ids[0]) skillList.reveal(done.ids[0]);
    skillList.selection = done.ids;
  }
</script>

<Modal
  title="{verb} {subject.kind === 'move' ? listed(subject.ids) : subject.id}"
  action={{
    label: breaks ? `${verb} anyway` : verb,
    run,
    isDangerous: breaks,
    isDisabled: name === original || name === "" || preview.failure !== undefined,
  }}
>
  {#if subject.kind === "move"}
    <BundleField bind:value={typed} hasAutofocus />
  {:else}
    <label class="field">
      New name
      <input
        class="input"
        name="name"
        spellcheck="false"
        autocomplete="off"
        data-autofocus
        bind:value={typed}
      />
    </label>
  {/if}
  <FailureNotice failure={preview.failure} />
  {#if report}
    {const isHarmless = $derived(Object.values(report.impact).every((ids) => ids.length === 0))}
    <p class="soft">
      {isHarmless ? "No other skill is affected." : "The skills below refer to it by its old name."} Skillkeep will
      update the links in your agents' folders.
    </p>
    <ImpactList impact={report.impact} />
    {#each report.notes as note (note)}<Notice tone="info" text={sentence(note)} />{/each}
  {/if}
</Modal>
