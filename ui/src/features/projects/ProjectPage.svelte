<script lang="ts">
  import { commands } from "../../api";
  import Empty from "../../parts/Empty.svelte";
  import FailureNotice from "../../parts/FailureNotice.svelte";
  import TabbedPage from "../../parts/TabbedPage.svelte";
  import { dialogs } from "../../shared/dialogs.svelte";
  import { library } from "../../shared/library.svelte";
  import { load } from "../../shared/loader.svelte";
  import FetchProgress from "../install/FetchProgress.svelte";
  import Adepts from "./Adepts.svelte";
  import LockNotices from "./LockNotices.svelte";
  import OwnSkills from "./OwnSkills.svelte";
  import { projectsPage } from "./page.svelte";
  import SkillPicker from "./SkillPicker.svelte";

  const { name, folder }: { name: string; folder: string } = $props();

  let tab = $state("skills");

  const project = load(() => commands.project(folder));
  const own = $derived(project.value?.own.length ?? 0);
</script>

<TabbedPage
  title={name}
  tabs={{
    skills: "From the library",
    own: own > 0 ? `Its own skills (${own})` : "Its own skills",
    adepts: "Adepts",
  }}
  bind:tab
>
  {#snippet actions()}
    <span class="small clip selectable">{library.withTilde(folder)}</span>
    <button class="button quiet" onclick={() => projectsPage.show(null)}>All projects</button>
  {/snippet}
  <FailureNotice failure={project.failure} />
  {#if tab === "adepts"}
    <Adepts {folder} />
  {:else if !project.value}
    {#if !project.failure}<Empty title="Reading…" />{/if}
  {:else if tab === "own"}
    <OwnSkills project={project.value} />
  {:else}
    {#if dialogs.current === null}<FetchProgress />{/if}
    <LockNotices project={project.value} />
    <SkillPicker project={project.value} />
  {/if}
</TabbedPage>
