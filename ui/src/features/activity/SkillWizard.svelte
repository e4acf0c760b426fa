<script lang="ts">
  import DescriptionField from "../../parts/DescriptionField.svelte";
  import Modal from "../../parts/Modal.svelte";
  import { applyChange } from "../../shared/changes";
  import { dialogs } from "../../shared/dialogs.svelte";
  import { openInEditor } from "../../shared/editor";
  import { subjectOf } from "../../shared/library-index";
  import { library } from "../../shared/library.svelte";
  import { skillList } from "../library/list.svelte";
  import { acknowledge } from "./actions";

  const { id }: { id: string } = $props();

  let description = $state("");

  const skill = $derived(library.index.skills.get(id));
  const isDraft = $derived(skill?.status === "draft");

  function finish(): void {
    acknowledge(library.pendingEvents.filter((event) => subjectOf(event) === id).map((event) => event.id));
    dialogs.close();
  }

  async function quickSetup(): Promise<void> {
    await applyChange({ kind: "set_up", id, description: isDraft ? description : null });
    skillList.reveal(id);
    finish();
  }

  function configure(): void {
    openInEditor(id);
    skillList.reveal(id);
    finish();
  }
</script>

<Modal
  title="New skill: {id}"
  cancel="Later"
  action={{ label: "Quick Setup", run: quickSetup, isDisabled: !skill || (isDraft && !description.trim()) }}
>
  {#if !skill}
    <p class="soft">This skill is no longer in the library.</p>
  {:else if isDraft}
    <p class="soft">
      Quick Setup creates SKILL.md, dashboard.yaml and a first page, and then gives the skill to your agents.
      It does not overwrite files that already exist.
    </p>
    <DescriptionField bind:value={description} hasAutofocus />
  {:else}
    {#if skill.description}<p>{skill.description}</p>{/if}
    <p class="soft">
      This skill has a SKILL.md, so agents can already use it. Quick Setup adds a dashboard.yaml and a page
      for your own notes, if they are missing.
    </p>
  {/if}
  {#snippet extraButtons()}
    <button type="button" class="button" onclick={finish}>Ignore</button>
    <button type="button" class="button" disabled={!skill} onclick={configure}>Configure Manually</button>
  {/snippet}
</Modal>
