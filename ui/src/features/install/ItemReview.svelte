<script lang="ts">
  import { commands, type StagedItem } from "../../api";
  import BundleField from "../../parts/BundleField.svelte";
  import FailureNotice from "../../parts/FailureNotice.svelte";
  import FileBrowser from "../../parts/FileBrowser.svelte";
  import Notice from "../../parts/Notice.svelte";
  import Runnables from "../../parts/Runnables.svelte";
  import { library } from "../../shared/library.svelte";
  import { load } from "../../shared/loader.svelte";
  import { counted, lastPart, sentence } from "../../shared/words";
  import Findings from "../health/Findings.svelte";
  import { stagedFileDialog } from "./dialogs";
  import FileChanges from "./FileChanges.svelte";
  import MemberList from "./MemberList.svelte";
  import { countedMembers, membersOf, narrowed, stagedIds, tickedMembers, type Ticks } from "./members";
  import OriginDetails from "./OriginDetails.svelte";
  import PartCaveats from "./PartCaveats.svelte";
  import ReviewSummary from "./ReviewSummary.svelte";
  import VerdictBadge from "./VerdictBadge.svelte";

  const CHECK_NAMES: Record<string, string> = {
    contentHash: "content hash",
    treeHash: "tree hash",
    sha256: "SHA-256",
    commit: "commit",
  };

  interface Props {
    stage: string;
    item: StagedItem;
    names: Record<string, string>;
    ticks: Ticks;
    bundle: string;
  }

  let { stage, item, names = $bindable(), ticks = $bindable(), bundle = $bindable() }: Props = $props();
  let file: string | null = $state(null);

  const files = load(() => commands.stagedFiles(stage, item.name));
  const isNew = $derived(item.effect === "install" || item.effect === "name_taken");
  const members = $derived(membersOf(item));
  const ticked = $derived(ticks[item.name] ?? stagedIds(members));
  const shown = $derived(narrowed(item, ticks[item.name]));
  const findings = $derived(
    shown.findings.filter(({ severity, risk }) => severity === "error" || risk === "medium"),
  );
  const versions = $derived(
    item.version && [...new Set([item.installed_version ?? item.version, item.version])].join(" → "),
  );
  const broken = $derived(
    item.checks.filter((check) => check.expected.toLowerCase() !== check.actual.toLowerCase()),
  );

  function tick(ids: string[]): void {
    const isAsStaged = ids.join() === stagedIds(members).join();
    const others = Object.entries(ticks).filter(([name]) => name !== item.name);
    ticks = Object.fromEntries(isAsStaged ? others : [...others, [item.name, ids]]);
  }

  const open = (path: string): void => stagedFileDialog.open({ stage, item: item.name, file: path });
</script>

<div class="item stack">
  {#each broken as check, position (position)}
    <Notice
      tone="error"
      text={`The ${CHECK_NAMES[check.of]} does not match. It should be \`${check.expected}\`, but it is \`${check.actual}\`.`}
    />
  {/each}
  <ReviewSummary members={tickedMembers(item, ticks[item.name])} items={[shown]} />
  <p class="soft selectable">
    {versions ? `Version ${versions} from` : "From"}
    {library.withTilde(item.source.fetched_from ?? item.source.location)}
    <VerdictBadge verdict={item.verification} />
  </p>
  {#if item.notes.length > 0}
    <div class="stack">
      {#each item.notes as note, position (position)}<Notice text={sentence(note)} />{/each}
    </div>
  {/if}
  {#if isNew && (item.is_skill || item.effect === "name_taken")}
    <div class="place">
      {#if item.is_skill}<div class="stack"><BundleField bind:value={bundle} /></div>{/if}
      <label class="field">
        Name
        <input
          class="input"
          name="name"
          placeholder={lastPart(item.id)}
          spellcheck="false"
          autocomplete="off"
          bind:value={names[item.name]}
        />
      </label>
    </div>
  {/if}
  {#if findings.length > 0}
    <section class="stack">
      <h2>Risks and errors</h2>
      <Findings {findings} onopen={(finding) => open(finding.path)} />
    </section>
  {/if}
  {#if shown.runnables.length > 0}<Runnables runnables={shown.runnables} onopen={open} />{/if}
  {#if !isNew && item.effect !== "unchanged"}<FileChanges {stage} {item} />{/if}
  {#if members.length > 0}
    <section class="stack" aria-label="Skills and parts">
      <h2>{countedMembers(members.filter((one) => ticked.includes(one.id))) || "Nothing is ticked"}</h2>
      <PartCaveats parts={shown.parts} />
      <MemberList
        {members}
        ticked={item.can_choose && members.length > 1 ? ticked : undefined}
        ontick={tick}
        onopen={open}
      />
    </section>
  {/if}
  <section class="stack" aria-label="Origin">
    <h2>Where it comes from</h2>
    <OriginDetails origin={item}>
      <dt>Verification</dt>
      <dd>
        <VerdictBadge verdict={item.verification} />
        <span class="soft">
          {#if item.verification === "none"}
            The source gives no hash to check the files against.
          {:else if item.verification === "verified"}
            The files match the expected {item.checks.map((check) => CHECK_NAMES[check.of]).join(" and ")}.
          {/if}
        </span>
      </dd>
    </OriginDetails>
  </section>
  <section class="stack" aria-label="Files">
    <h2>{counted(item.files, "file")}</h2>
    <FailureNotice failure={files.failure} />
    {#if files.value}
      <FileBrowser
        files={files.value}
        bind:file
        asSource
        read={(path) => commands.readStagedFile(stage, item.name, path)}
      />
    {/if}
  </section>
</div>

<style>
  .item {
    gap: 20px;
  }
  .place {
    display: grid;
    grid-template-columns: 1fr 1fr;
    align-items: start;
    gap: 12px;
  }
</style>
