<script lang="ts">
  import { navigation } from "../state/navigation.svelte";
  import AgentFolder from "./AgentFolder.svelte";
  import BundleWizard from "./BundleWizard.svelte";
  import ConfirmDelete from "./ConfirmDelete.svelte";
  import ConfirmImpact from "./ConfirmImpact.svelte";
  import Migrate from "./Migrate.svelte";
  import NewBundle from "./NewBundle.svelte";
  import NewSkill from "./NewSkill.svelte";
  import Organise from "./Organise.svelte";
  import Palette from "./Palette.svelte";
  import RemovalWizard from "./RemovalWizard.svelte";
  import SkillWizard from "./SkillWizard.svelte";
</script>

<!-- A keyed list of one, so that a closing dialog keeps its own props to the end. -->
{#each navigation.dialog ? [navigation.dialog] : [] as dialog (dialog)}
  {#if dialog.kind === "palette"}
    <Palette />
  {:else if dialog.kind === "impact"}
    <ConfirmImpact request={dialog.request} impact={dialog.impact} />
  {:else if dialog.kind === "new_skill"}
    <NewSkill />
  {:else if dialog.kind === "new_bundle"}
    <NewBundle />
  {:else if dialog.kind === "skill_wizard"}
    <SkillWizard id={dialog.id} />
  {:else if dialog.kind === "bundle_wizard"}
    <BundleWizard event={dialog.event} />
  {:else if dialog.kind === "removal_wizard"}
    <RemovalWizard event={dialog.event} />
  {:else if dialog.kind === "move" || dialog.kind === "rename"}
    <Organise subject={dialog} />
  {:else if dialog.kind === "migrate"}
    <Migrate />
  {:else if dialog.kind === "agent"}
    <AgentFolder agent={dialog.agent} />
  {:else}
    <ConfirmDelete entries={dialog.entries} />
  {/if}
{/each}
