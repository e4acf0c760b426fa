<script lang="ts">
  import type { Project } from "../../api";
  import Empty from "../../parts/Empty.svelte";
  import { openFile } from "../../shared/editor";
  import Findings from "../health/Findings.svelte";
  import { clearLeftoversDialog } from "./dialogs";

  const { project }: { project: Project } = $props();
</script>

{#if project.own.length === 0}
  <Empty
    title="This project has no skills of its own"
    text="Skills in the project's agent folders, such as .claude/skills, will be listed and checked here."
  />
{:else}
  <section class="stack">
    <p class="soft">
      These skills are in the project's own folders. Skillkeep checks them but never changes them.
    </p>
    <ul class="card" aria-label="Its own skills">
      {#each project.own as { name, description, file } (file)}
        <li>
          <div class="grow">
            {name}
            <p class="small clip">{description ?? "No description"}</p>
          </div>
          <button class="link small" onclick={() => openFile(project.path, file)}>{file}</button>
        </li>
      {/each}
    </ul>
  </section>
{/if}
{#if project.own.length + project.findings.length > 0}
  <section class="stack">
    <div class="cluster">
      <h2 class="grow">Findings</h2>
      {#if project.findings.some(({ rule }) => rule === "retired-leftover")}
        <button class="button" onclick={() => clearLeftoversDialog.open({ folder: project.path })}>
          Clear what is retired…
        </button>
      {/if}
    </div>
    <Findings findings={project.findings} onopen={({ path, line }) => openFile(project.path, path, line)} />
  </section>
{/if}
