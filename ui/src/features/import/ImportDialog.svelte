<script lang="ts">
  import { SvelteSet } from "svelte/reactivity";
  import { commands, type Importable } from "../../api";
  import FailureNotice from "../../parts/FailureNotice.svelte";
  import Modal from "../../parts/Modal.svelte";
  import { applyChange } from "../../shared/changes";
  import { library } from "../../shared/library.svelte";
  import { load } from "../../shared/loader.svelte";
  import { counted, listed } from "../../shared/words";

  const candidates = load(() => commands.importCandidates());
  const skipped = new SvelteSet<string>();
  const skills = $derived(candidates.value?.skills ?? []);
  const selected = $derived(skills.filter(({ id }) => !skipped.has(id)));

  function about({ paths, stays, origin, merges }: Importable): string {
    const folders = listed(paths.map((path) => library.withTilde(path.replace(/[/\\][^/\\]*$/, ""))));
    if (merges) return `${folders} · the library already has an identical skill`;
    return [folders, stays && `stays there, because ${stays}`, origin && `from ${origin}`]
      .filter(Boolean)
      .join(" · ");
  }

  async function run(): Promise<void> {
    const dismissed = skills.filter(({ id }) => skipped.has(id)).flatMap(({ paths }) => paths);
    await applyChange({ kind: "import", ids: selected.map(({ id }) => id) });
    if (dismissed.length > 0) await commands.dismissImportable(dismissed);
  }
</script>

<Modal
  title="Import the skills you already have"
  cancel="Not now"
  action={{ label: `Import ${counted(selected.length, "skill")}`, isDisabled: selected.length === 0, run }}
>
  <p class="soft">
    Skillkeep moves these skills into the library and leaves links in their place, so your agents still find
    them under the same names. You can undo this.
  </p>
  <FailureNotice failure={candidates.failure} />
  <div class="card">
    {#each skills as skill (skill.id)}
      <label title={skill.description}>
        <input
          type="checkbox"
          name={skill.id}
          checked={!skipped.has(skill.id)}
          onchange={() => skipped.delete(skill.id) || skipped.add(skill.id)}
        />
        <span class="grow">{skill.id}<br /><span class="small">{about(skill)}</span></span>
      </label>
    {:else}
      <p class="soft">
        {candidates.value ? "Your agents' folders have no skills to import." : "Looking…"}
      </p>
    {/each}
  </div>
  {#if candidates.value?.managed.length}
    <h2>Not imported, because an agent manages them</h2>
    <ul class="card">
      {#each candidates.value.managed as plugin, position (position)}
        <li>
          <span class="grow">
            {plugin.name}
            <span class="small">
              {[plugin.marketplace, plugin.version, plugin.project].filter(Boolean).join(" · ")}
            </span>
          </span>
          <span class="badge">managed by {plugin.managed_by}</span>
        </li>
      {/each}
    </ul>
  {/if}
</Modal>
