<script lang="ts">
  import ApproveDialog from "../agents/ApproveDialog.svelte";
  import EditDialog from "../agents/EditDialog.svelte";
  import FixDialog from "../health/FixDialog.svelte";
  import AdoptDialog from "../install/AdoptDialog.svelte";
  import ImportDialog from "../install/ImportDialog.svelte";
  import InstallDialog from "../install/InstallDialog.svelte";
  import SelectDialog from "../install/SelectDialog.svelte";
  import ApplyProfile from "../profiles/ApplyProfile.svelte";
  import Profiles from "../profiles/Profiles.svelte";
  import AddProject from "../projects/AddProject.svelte";
  import ClearLeftovers from "../projects/ClearLeftovers.svelte";
  import ConfirmSources from "../projects/ConfirmSources.svelte";
  import NewAdept from "../projects/NewAdept.svelte";
  import { navigation } from "../state/navigation.svelte";
  import AgentFolder from "./AgentFolder.svelte";
  import BundleWizard from "./BundleWizard.svelte";
  import ConfirmDelete from "./ConfirmDelete.svelte";
  import ConfirmImpact from "./ConfirmImpact.svelte";
  import Disconnect from "./Disconnect.svelte";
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
  {:else if dialog.kind === "install"}<InstallDialog />
  {:else if dialog.kind === "select"}<SelectDialog request={dialog.request} offers={dialog.offers} />
  {:else if dialog.kind === "adopt"}<AdoptDialog id={dialog.id} />
  {:else if dialog.kind === "import"}<ImportDialog />
  {:else if dialog.kind === "approve"}<ApproveDialog id={dialog.id} />
  {:else if dialog.kind === "edit"}<EditDialog id={dialog.id} />
  {:else if dialog.kind === "fix"}<FixDialog check={dialog.check} fixes={dialog.fixes} />
  {:else if dialog.kind === "profiles"}<Profiles />
  {:else if dialog.kind === "profile"}<ApplyProfile name={dialog.name} />
  {:else if dialog.kind === "add_project"}<AddProject />
  {:else if dialog.kind === "sync"}<ConfirmSources folder={dialog.folder} sources={dialog.sources} />
  {:else if dialog.kind === "leftovers"}<ClearLeftovers folder={dialog.folder} />
  {:else if dialog.kind === "new_adept"}<NewAdept folder={dialog.folder} />
  {:else if dialog.kind === "disconnect"}<Disconnect agent={dialog.agent} />
  {:else if dialog.kind === "agent"}
    <AgentFolder agent={dialog.agent} />
  {:else}
    <ConfirmDelete entries={dialog.entries} />
  {/if}
{/each}
