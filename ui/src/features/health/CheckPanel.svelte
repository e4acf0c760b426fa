<script lang="ts">
  import { type Checked, commands } from "../../api";
  import FailureNotice from "../../parts/FailureNotice.svelte";
  import Notice from "../../parts/Notice.svelte";
  import { library } from "../../shared/library.svelte";
  import { load } from "../../shared/loader.svelte";
  import { wordsOf } from "../../shared/search";
  import { counted } from "../../shared/words";
  import Accepted from "./Accepted.svelte";
  import { offerFix, openFinding } from "./actions";
  import { acceptDialog } from "./dialogs";
  import Findings from "./Findings.svelte";

  /** The library's findings with no option chosen. */
  const { defaults }: { defaults: Checked } = $props();

  let folder: string | null = $state(null);
  let hasPolicy = $state(false);
  let probe = $state(false);
  let query = $state("");

  const check = $derived({ folder, probe, policy: hasPolicy ? "marketplace" : null });
  const custom = load(async () => (folder !== null || hasPolicy || probe ? commands.check(check) : null));
  const checked = $derived(custom.value ?? defaults);
  const findings = $derived(
    checked.findings.filter(({ path, rule, severity, risk, message, excerpt }) =>
      wordsOf(query).every((word) =>
        `${path} ${rule} ${risk ? "risk" : ""} ${severity} ${message} ${excerpt ?? ""}`
          .toLowerCase()
          .includes(word),
      ),
    ),
  );

  async function pick(): Promise<void> {
    folder = (await commands.pickFolder("Choose a folder to check")) ?? folder;
  }
</script>

<div class="stack">
  <div class="cluster">
    <input
      class="input grow"
      aria-label="Search findings"
      placeholder="Search"
      spellcheck="false"
      bind:value={query}
    />
    <button class="button" onclick={pick}>Check a folder…</button>
    {#if checked.fixes.length > 0}
      <button class="button primary" onclick={() => offerFix(checked, check)}>
        Fix {counted(checked.fixes.length, "file")}…
      </button>
    {/if}
  </div>
  <div class="cluster soft options">
    <label class="cluster">
      <input type="checkbox" name="policy" bind:checked={hasPolicy} />Marketplace policy
    </label>
    <label class="cluster">
      <input type="checkbox" name="probe" bind:checked={probe} />Check prerequisites by running their programs
    </label>
  </div>
  {#if folder !== null}
    <Notice tone="info" text={`These are the findings for \`${library.withTilde(folder)}\`.`}>
      <button class="button" onclick={() => (folder = null)}>Back to the library</button>
    </Notice>
  {/if}
  <FailureNotice failure={custom.failure} />
  {#if !custom.failure}
    <Findings
      {findings}
      onopen={(finding) => openFinding(checked, finding)}
      onfix={(finding) => offerFix(checked, check, finding)}
      onaccept={(finding) => acceptDialog.open({ check, finding })}
    />
    <Accepted accepted={checked.accepted} {check} />
  {/if}
</div>

<style>
  .options {
    gap: 18px;
  }
</style>
