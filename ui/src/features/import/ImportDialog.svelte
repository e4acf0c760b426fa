<script lang="ts">
  import { SvelteMap, SvelteSet } from "svelte/reactivity";
  import { commands, type Importable, type ImportablePart } from "../../api";
  import FailureNotice from "../../parts/FailureNotice.svelte";
  import Modal from "../../parts/Modal.svelte";
  import { applyChange } from "../../shared/changes";
  import { library } from "../../shared/library.svelte";
  import { load } from "../../shared/loader.svelte";
  import { counted, listed } from "../../shared/words";
  import ClashChoice from "./ClashChoice.svelte";
  import PartChoice from "./PartChoice.svelte";
  import PluginChoice from "./PluginChoice.svelte";

  const candidates = load(() => commands.importCandidates());
  const skipped = new SvelteSet<string>();
  const skills = $derived(candidates.value?.skills ?? []);
  const selected = $derived(skills.filter(({ id }) => !skipped.has(id)));

  /** By the id of a clash's first skill: the one that agents are to get. Unticking a skill can end a clash. */
  const choices = new SvelteMap<string | undefined, string | null>();
  const clashes = $derived(
    (candidates.value?.clashes ?? []).flatMap((clash) => {
      const key = clash.skills[0]?.id;
      const rivals = clash.skills.filter(({ id, in_library }) => in_library || !skipped.has(id));
      const preferred = rivals.find(({ id }) => id === choices.get(key))?.id ?? null;
      const isOpen = rivals.length > 1 && rivals.some(({ in_library }) => !in_library);
      return isOpen ? [{ key, clash, rivals, preferred }] : [];
    }),
  );

  /** The ticks that the user has changed. A part starts ticked only if it would come back unchanged. */
  const ticks = new SvelteMap<string, boolean>();
  const parts = $derived(candidates.value?.parts ?? []);
  const isTicked = (part: ImportablePart): boolean => !part.obstacle && (ticks.get(part.id) ?? part.in_all);
  const selectedParts = $derived(parts.filter(isTicked));
  const ids = $derived([...selected, ...selectedParts].map(({ id }) => id));

  /** A plugin starts unticked, since taking it over changes its agent's settings. */
  const ticked = new SvelteSet<string>();
  const plugins = $derived((candidates.value?.managed ?? []).filter((plugin) => !plugin.taken_over_by));
  const label = $derived.by(() => {
    const [ofSkills, ofParts] = [counted(selected.length, "skill"), counted(selectedParts.length, "part")];
    const ofPlugins = counted(ticked.size, "plugin");
    if (ids.length === 0 && ticked.size > 0) return `Take over ${ofPlugins}`;
    const more = ticked.size > 0 ? `, and take over ${ofPlugins}` : "";
    if (selectedParts.length === 0) return `Import ${ofSkills}${more}`;
    return selected.length === 0 ? `Import ${ofParts}${more}` : `Import ${ofSkills} and ${ofParts}${more}`;
  });

  function about({ paths, stays, origin, merges }: Importable): string {
    const folders = listed(paths.map((path) => library.withTilde(path.replace(/[/\\][^/\\]*$/, ""))));
    if (merges) return `${folders} · the library already has an identical skill`;
    return [folders, stays && `stays there, because ${stays}`, origin && `from ${origin}`]
      .filter(Boolean)
      .join(" · ");
  }

  async function run(): Promise<void> {
    const dismissed = skills.filter(({ id }) => skipped.has(id)).flatMap(({ paths }) => paths);
    const preferred = clashes.flatMap((clash) => clash.preferred ?? []);
    if (ids.length > 0) await applyChange({ kind: "import", ids, preferred });
    if (dismissed.length > 0) await commands.dismissImportable(dismissed);
    if (ticked.size > 0) await applyChange({ kind: "take_over", ids: [...ticked] });
  }
</script>

<Modal
  title={parts.length + plugins.length > 0
    ? "Import what your agents already have"
    : "Import the skills you already have"}
  cancel="Not now"
  action={{ label, isDisabled: ids.length + ticked.size === 0, run }}
>
  <p class="soft">
    Skillkeep moves these skills into the library and leaves links in their place, so your agents still find
    them under the same names. You can undo this.
  </p>
  <FailureNotice failure={candidates.failure} />
  {#each clashes as { key, clash, rivals, preferred } (key)}
    <ClashChoice {clash} {rivals} {preferred} onchoose={(id) => choices.set(key, id)} />
  {/each}
  {#if clashes.length > 0}<h2>Skills</h2>{/if}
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
  {#if parts.length > 0}
    <h2>Parts</h2>
    <p class="soft">
      A command, subagent or rule moves into the library, and its agent gets a generated file in its place. An
      MCP server or a hook is copied, and waits for your approval.
    </p>
    <div class="card">
      {#each parts as part (part.id)}
        <PartChoice {part} ticked={isTicked(part)} ontick={(ticked) => ticks.set(part.id, ticked)} />
      {/each}
    </div>
  {/if}
  {#if plugins.length > 0}
    <h2>Plugins that an agent installed</h2>
    <p class="soft">
      Take one over to give it to your other agents too. You review it first. The agent's own copy is switched
      off, and comes back if you undo this or disconnect the agent.
    </p>
    <div class="card">
      {#each plugins as plugin, position (position)}
        <PluginChoice
          {plugin}
          ticked={!plugin.obstacle && ticked.has(plugin.id)}
          ontick={() => ticked.delete(plugin.id) || ticked.add(plugin.id)}
        />
      {/each}
    </div>
  {/if}
</Modal>
