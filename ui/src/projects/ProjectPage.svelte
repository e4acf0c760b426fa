<script lang="ts">
  import { commands } from "../api";
  import Fetching from "../install/Fetching.svelte";
  import Empty from "../parts/Empty.svelte";
  import FailureNotice from "../parts/FailureNotice.svelte";
  import TabbedPage from "../parts/TabbedPage.svelte";
  import { library } from "../state/library.svelte";
  import { load } from "../state/loader.svelte";
  import { navigation } from "../state/navigation.svelte";
  import Adepts from "./Adepts.svelte";
  import Choice from "./Choice.svelte";
  import LockState from "./LockState.svelte";
  import OwnSkills from "./OwnSkills.svelte";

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
    <span class="small clip selectable">{library.tilde(folder)}</span>
    <button class="button quiet" onclick={() => navigation.showProject(null)}>All projects</button>
  {/snippet}
  <FailureNotice failure={project.failure} />
  {#if tab === "adepts"}
    <Adepts {folder} />
  {:else if !project.value}
    {#if !project.failure}<Empty title="Reading…" />{/if}
  {:else if tab === "own"}
    <OwnSkills project={project.value} />
  {:else}
    {#if navigation.dialog === null}<Fetching />{/if}
    <LockState project={project.value} />
    <Choice project={project.value} />
  {/if}
</TabbedPage>
