<script lang="ts">
  import { commands, type LibraryEvent } from "../../api";
  import ImpactList from "../../parts/ImpactList.svelte";
  import Modal from "../../parts/Modal.svelte";
  import { applyChange, tryChange } from "../../shared/changes";
  import { dialogs } from "../../shared/dialogs.svelte";
  import { subjectOf } from "../../shared/library-index";
  import { load } from "../../shared/loader.svelte";
  import { counted, lastPart } from "../../shared/words";
  import { skillList } from "../library/list.svelte";

  const { event }: { event: LibraryEvent } = $props();
  const id = $derived(subjectOf(event));
  const archive = load(() => commands.archive());
  const entry = $derived(archive.value?.find((each) => each.item === id));
  const hasDependents = $derived(
    Object.values(event.impact ?? {}).some((ids) => Array.isArray(ids) && ids.length > 0),
  );

  async function restore(entryId: string): Promise<void> {
    const subject = id;
    dialogs.close();
    if (await tryChange({ kind: "restore", id: entryId })) skillList.reveal(subject);
  }
</script>

<Modal
  title="{event.skill === null ? 'Bundle' : 'Skill'} removed: {id}"
  cancel="Later"
  action={{ label: "Clean Up", run: () => applyChange({ kind: "clean_up", ids: [id] }) }}
>
  {#if event.skills?.length}
    <h2>The bundle contained {counted(event.skills.length, "skill")}</h2>
    <ul class="cluster" aria-label="Skills that it contained">
      {#each event.skills as skill (skill)}<li class="badge">{lastPart(skill)}</li>{/each}
    </ul>
  {/if}
  <h2>{hasDependents ? "These skills depended on it" : "No other skill depended on it"}</h2>
  {#if event.impact}<ImpactList impact={event.impact} />{/if}
  <p class="soft">
    Clean Up removes this reminder and any links that are left in your agents' folders.
    {#if archive.value}{entry
        ? `${id} is in the archive, so Undo can bring it back.`
        : `${id} is not in the archive, so Skillkeep cannot bring it back.`}{/if}
  </p>
  {#snippet extraButtons()}
    {#if entry}<button type="button" class="button" onclick={() => restore(entry.id)}>Undo</button>{/if}
  {/snippet}
</Modal>
