<script lang="ts">
  import { commands } from "../../api";
  import Empty from "../../parts/Empty.svelte";
  import FailureNotice from "../../parts/FailureNotice.svelte";
  import Message from "../../parts/Message.svelte";
  import Notice from "../../parts/Notice.svelte";
  import { tryChange } from "../../shared/changes";
  import { openFile } from "../../shared/editor";
  import { library } from "../../shared/library.svelte";
  import { load } from "../../shared/loader.svelte";
  import { counted } from "../../shared/words";
  import Findings from "../health/Findings.svelte";
  import { newAdeptDialog } from "./dialogs";

  const { folder }: { folder: string } = $props();
  const listing = load(() => commands.adepts(folder));
  const oldJournals = $derived(
    listing.value?.adepts.reduce((sum, adept) => sum + adept.old_journals, 0) ?? 0,
  );
  const findings = $derived(listing.value?.findings.filter(({ rule }) => rule !== "adept-old-journal") ?? []);

  function allowJust(allowed: boolean): void {
    void tryChange({ kind: "allow_just", folder, allowed }).then(() => library.markChanged());
  }
</script>

<FailureNotice failure={listing.failure}>
  {#if listing.failure?.code === "E010"}<button class="button" onclick={() => allowJust(false)}>
      Do not run it
    </button>{/if}
</FailureNotice>
{#if listing.value}
  {const { adepts, folder: adeptsFolder, has_recipe, may_run_just } = $derived(listing.value)}
  <section class="stack">
    <div class="cluster">
      <p class="grow soft">
        <Message
          text={`Agents keep what they learn about this project in  \`${adeptsFolder.replace(`${folder}/`, "")}\`.`}
        />
      </p>
      {#if !library.has("skillkeep/adepts")}
        <button
          class="button"
          title="This skill teaches agents how to start a domain, continue its work and hand it over."
          onclick={() => tryChange({ kind: "add_adepts_skill" })}
        >
          Add the adepts skill
        </button>
      {/if}
      <button class="button" onclick={() => newAdeptDialog.open({ folder })}> New domain… </button>
    </div>
    {#if oldJournals > 0}
      <Notice
        tone="info"
        text={`Skillkeep found ${counted(oldJournals, "old journal")} outside the \`journal/\` folder.`}
      >
        <button class="button" onclick={() => tryChange({ kind: "migrate_adepts", folder })}>
          Move into place
        </button>
      </Notice>
    {/if}
    {#if adepts.length === 0}
      <Empty
        title="No domains yet"
        text="A domain holds what agents have learned about one part of the project."
      />
    {:else}
      <ul class="card" aria-label="Adepts">
        {#each adepts as adept (adept.slug)}
          <li>
            <div class="grow">
              <div class="cluster">
                <h2>{adept.slug}</h2>
                {#if adept.status}<span class="badge">{adept.status}</span>{/if}
                {#if adept.stale === null}<span class="badge">drift unknown</span>
                {:else}<span class={["badge", adept.stale ? "warning" : "accent"]}>
                    {adept.stale ? "stale" : "fresh"}
                  </span>{/if}
              </div>
              {#if adept.summary}<p class="soft selectable">{adept.summary}</p>{/if}
              <p class="small">
                <Message
                  text={[
                    counted(adept.sessions, "journal"),
                    adept.newest && `newest ${adept.newest}`,
                    adept.related.length > 0 && `related: ${adept.related.join(", ")}`,
                    adept.unknown_because,
                  ]
                    .filter(Boolean)
                    .join(" · ")}
                />
              </p>
              {#if adept.commits.length > 0}
                <details class="small">
                  <summary>{counted(adept.commits.length, "commit")} since it was verified</summary>
                  {#each adept.commits as { id, date, subject } (id)}<p class="selectable">
                      <code>{id.slice(0, 8)}</code>
                      {date}
                      {subject}
                    </p>{/each}
                </details>
              {/if}
            </div>
            <button
              class="button quiet"
              aria-label="Index of {adept.slug}"
              onclick={() => openFile(adeptsFolder, `${adept.slug}/CLAUDE.md`)}
            >
              Index
            </button>
            <button
              class="button quiet"
              aria-label="Handoff of {adept.slug}"
              onclick={() => openFile(adeptsFolder, `${adept.slug}/handoff.md`)}
            >
              Handoff
            </button>
          </li>
        {/each}
      </ul>
    {/if}
    {#if has_recipe}
      <label class="cluster soft">
        <input type="checkbox" name="just" checked={may_run_just} onchange={() => allowJust(!may_run_just)} />
        <span class="grow">
          Find the workpad folder by running <code>just workpad-folder</code>. This runs the project's own
          code.
        </span>
      </label>
    {/if}
  </section>
  {#if findings.length > 0}
    <section class="stack">
      <h2>Findings</h2>
      <Findings {findings} hasRisks={false} onopen={({ path, line }) => openFile(adeptsFolder, path, line)} />
    </section>
  {/if}
{:else if !listing.failure}<Empty title="Reading…" />{/if}
