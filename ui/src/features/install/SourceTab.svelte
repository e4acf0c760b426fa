<script lang="ts">
  import { commands, type Detail, type Provenance } from "../../api";
  import FailureNotice from "../../parts/FailureNotice.svelte";
  import Notice from "../../parts/Notice.svelte";
  import Switch from "../../parts/Switch.svelte";
  import { tryChange } from "../../shared/changes";
  import { library } from "../../shared/library.svelte";
  import { load } from "../../shared/loader.svelte";
  import { counted, sentence, when } from "../../shared/words";
  import { checkForUpdates, reviewRepair, reviewSlim } from "./actions";
  import OnOffer from "./OnOffer.svelte";
  import OriginDetails from "./OriginDetails.svelte";
  import VerdictBadge from "./VerdictBadge.svelte";
  import { UPDATE_STATUS } from "./words";

  const MAX_FILES = 100;

  const { detail, provenance }: { detail: Detail; provenance: Provenance } = $props();
  const id = $derived(detail.skill?.provenance ? detail.id : detail.bundle.id);
  const check = $derived(library.updateChecks.get(id));
  const drifts = load(() => commands.verify([id]));
  const earlier = load(() => commands.earlierVersion(id));
  const choices = load(() => commands.choices(id));
  const drift = $derived(drifts.value?.[0]);
  const differences = $derived(
    (["changed", "added", "removed", "line_endings", "uninstalled"] as const).flatMap(
      (kind) => drift?.[kind].map((path) => ({ kind, path })) ?? [],
    ),
  );
</script>

<div class="source stack">
  <OriginDetails origin={provenance}>
    <dt>Installed</dt>
    <dd>{when(provenance.updatedAt)} <VerdictBadge verdict={provenance.verification} /></dd>
    <dt>Updates</dt>
    <dd>
      {check
        ? `${sentence(UPDATE_STATUS[check.status])} Last checked: ${when(check.checked_at)}`
        : "Not checked yet"}
    </dd>
  </OriginDetails>
  {#if check?.error}<Notice text={sentence(check.error.message)} />{/if}
  {#if choices.value}
    {const { auto_update, unused } = $derived(choices.value)}
    <div class="cluster auto">
      <Switch
        on={auto_update}
        label="Update by itself"
        onflip={(on) => tryChange({ kind: "set_auto_update", id, on })}
      />
      <div class="grow">
        Update by itself
        <p class="small">Only if nothing that can run changes, there is no new risk, and your edits merge.</p>
      </div>
    </div>
    {#if unused.length > 0}
      <Notice
        tone="info"
        text="It has {counted(unused.length, 'disabled item')} that you can take out, and add again later."
      >
        <button class="button" onclick={() => reviewSlim(id)}>Slim…</button>
      </Notice>
    {/if}
  {/if}
  <div class="cluster">
    <button class="button" onclick={() => checkForUpdates([id])}>Check for update</button>
    {#if earlier.value}
      <button
        class="button"
        onclick={() => tryChange({ kind: "rollback", id, leaving: provenance.updatedAt })}
      >
        Roll back to {earlier.value}
      </button>
    {/if}
    {#if drift?.drifted}<button
        class="button"
        title="Put back the files that were installed"
        onclick={() => reviewRepair(id)}
      >
        Repair…
      </button>{/if}
    <button
      class="button quiet"
      title="Keep the files, but stop getting updates from this source"
      onclick={() => tryChange({ kind: "unlink", id })}
    >
      Unlink
    </button>
  </div>
  <FailureNotice failure={drifts.failure ?? drift?.error} />
  {#if drift && !drift.error}
    <h2>{drift.drifted ? "Changed since it was installed" : "Nothing has changed since it was installed"}</h2>
    {#if differences.length > 0}
      <ul class="card">
        {#each differences.slice(0, MAX_FILES) as { kind, path } (kind + path)}
          <li>
            <span class="grow clip selectable">{path}</span><span class="badge">
              {kind === "line_endings" ? "line endings only" : kind}
            </span>
          </li>
        {/each}
        {#if differences.length > MAX_FILES}<li class="soft">
            And {differences.length - MAX_FILES} more.
          </li>{/if}
      </ul>
    {/if}
  {/if}
  {#if choices.value && choices.value.on_offer.length > 0}
    {#key `${id} ${provenance.treeHash}`}<OnOffer choices={choices.value} />{/key}
  {/if}
</div>

<style>
  .source {
    gap: 14px;
  }
  .auto {
    flex-wrap: nowrap;
    gap: 12px;
  }
  .card > li {
    min-height: 0;
  }
</style>
