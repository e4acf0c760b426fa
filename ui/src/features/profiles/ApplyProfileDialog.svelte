<script lang="ts">
  import FailureNotice from "../../parts/FailureNotice.svelte";
  import ImpactList from "../../parts/ImpactList.svelte";
  import Modal from "../../parts/Modal.svelte";
  import Notice from "../../parts/Notice.svelte";
  import { applyChange, sendChange } from "../../shared/changes";
  import { library } from "../../shared/library.svelte";
  import { load } from "../../shared/loader.svelte";
  import { sentence } from "../../shared/words";

  const MAX_SHOWN = 200;

  const { name }: { name: string } = $props();
  const profile = $derived(library.overview?.profiles.find((each) => each.name === name));
  const preview = load(() => sendChange({ kind: "apply_profile", name }, "preview"));
  const impact = $derived(preview.value && { ...preview.value.impact, mentions: [], optional: [] });
  const nameOf = (id: string): string =>
    library.overview?.agents.find((agent) => agent.id === id)?.name ?? id;
</script>

{#snippet group(title: string, ids: string[], tone: string)}
  {#if ids.length > 0}
    <h2>{title} ({ids.length})</h2>
    <ul class="cluster" aria-label={title}>
      {#each ids.slice(0, MAX_SHOWN) as id (id)}<li class="badge clip {tone}">{id}</li>{/each}
      {#if ids.length > MAX_SHOWN}<li class="small">and {ids.length - MAX_SHOWN} more</li>{/if}
    </ul>
  {/if}
{/snippet}

<Modal
  title="Apply the profile “{name}”?"
  action={{
    label: "Apply",
    isDisabled: preview.failure !== undefined,
    run: () => applyChange({ kind: "apply_profile", name }, "consent"),
  }}
>
  <FailureNotice failure={preview.failure} />
  <p class="soft">
    {profile?.active
      ? "Your switches already match this profile."
      : "Applying a profile only switches skills on and off. You can undo it in one step."}
  </p>
  {#if impact && impact.required.length + impact.bundles.length > 0}
    <Notice text="The skills below stay on, but they require something that this profile switches off." />
    <ImpactList {impact} />
  {/if}
  {@render group("Switched on", profile?.enables ?? [], "accent")}
  {@render group("Switched off", profile?.disables ?? [], "")}
  {#each Object.entries(profile?.enables_for ?? {}) as [agent, ids] (agent)}
    {@render group(`Switched on for ${nameOf(agent)}`, ids ?? [], "accent")}
  {/each}
  {#each Object.entries(profile?.disables_for ?? {}) as [agent, ids] (agent)}
    {@render group(`Switched off for ${nameOf(agent)}`, ids ?? [], "")}
  {/each}
  {@render group("No longer limited to projects", profile?.lets_everywhere ?? [], "accent")}
  {@render group("Limited to projects", profile?.keeps_to_projects ?? [], "")}
  {@render group("No longer manual-only", profile?.lets_agents_start ?? [], "accent")}
  {@render group("Made manual-only", profile?.makes_manual ?? [], "")}
  {#each preview.value?.notes ?? [] as note (note)}<Notice tone="info" text={sentence(note)} />{/each}
</Modal>

<style>
  li {
    max-width: 100%;
  }
</style>
