<script lang="ts">
  import { FolderGit2, Plus } from "lucide";
  import Empty from "../../parts/Empty.svelte";
  import Icon from "../../parts/Icon.svelte";
  import Page from "../../parts/Page.svelte";
  import { tryChange } from "../../shared/changes";
  import { library } from "../../shared/library.svelte";
  import { toasts } from "../../shared/toasts.svelte";
  import { addProject } from "./actions";
  import { addProjectDialog } from "./dialogs";
  import { projectsPage } from "./page.svelte";
  import ProjectPage from "./ProjectPage.svelte";

  const projects = $derived(library.overview?.projects ?? []);
  const open = $derived(
    projects.find(({ path, state }) => path === projectsPage.folder && state === "present"),
  );
</script>

<!-- A project's own files are not watched, so they are read again when the user comes back. -->
<svelte:window onfocus={() => library.markChanged()} />

{#each open ? [open] : [] as { name, path } (path)}
  <ProjectPage {name} folder={path} />
{:else}
  <Page
    title="Projects"
    text="Give each repository the skills that it needs, and share that choice through git."
  >
    {#snippet actions()}
      <button class="button primary" onclick={() => addProjectDialog.open()}>
        <Icon shape={Plus} />Add a project…
      </button>
    {/snippet}
    {#if projects.length === 0}
      <Empty
        icon={FolderGit2}
        title="No projects yet"
        text="Add a folder to see which of your skills suit it."
      />
    {:else}
      <ul class="card" aria-label="Projects">
        {#each projects as { name, path, state, moved_to } (path)}
          <li>
            <div class="grow">
              {name}
              <p class="small selectable">
                {library.withTilde(moved_to ? `${path} is now ${moved_to}` : path)}
              </p>
            </div>
            {#if state !== "present"}<span class="badge warning">{state}</span>{/if}
            <button
              class="button quiet"
              aria-label="Remove {name}"
              title="Remove Skillkeep's links from the project. Its skillkeep.lock is kept."
              onclick={() => tryChange({ kind: "remove_project", folder: path })}
            >
              Remove
            </button>
            {#if moved_to}
              <button
                class="button"
                aria-label="Follow {name}"
                onclick={() => addProject(moved_to).catch(toasts.fail)}
              >
                Follow it
              </button>
            {:else if state === "present"}
              <button class="button" aria-label="Open {name}" onclick={() => projectsPage.show(path)}>
                Open
              </button>
            {/if}
          </li>
        {/each}
      </ul>
    {/if}
  </Page>
{/each}
