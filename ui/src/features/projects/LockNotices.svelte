<!-- Each way in which a project differs from its lock file. -->
<script lang="ts">
  import type { Project, LockStatus } from "../../api";
  import FailureNotice from "../../parts/FailureNotice.svelte";
  import Notice from "../../parts/Notice.svelte";
  import { tryChange } from "../../shared/changes";
  import { toasts } from "../../shared/toasts.svelte";
  import { listed, sentence } from "../../shared/words";
  import { sync } from "./actions";

  const { project }: { project: Project } = $props();
  const folder = $derived(project.path);
  const having = (...states: LockStatus[]): Project["items"] =>
    project.items.filter(({ state }) => states.includes(state));
  const lacking = $derived(having("missing", "outdated").map(({ id }) => `\`${id}\``));
  const local = $derived(having("local").map(({ id }) => `\`${id}\``));
</script>

<div class="stack state">
  {#each project.errors as failure, position (position)}<FailureNotice {failure} />{/each}
  {#if lacking.length > 0}
    <Notice text="Your library does not have the version of {listed(lacking)} that skillkeep.lock asks for.">
      <button class="button primary" onclick={() => sync(folder, false).catch(toasts.fail)}>Sync…</button>
    </Notice>
  {/if}
  {#each having("different", "edited", "no_source") as { id, state, message, used } (id)}
    <Notice text={state === "no_source" ? `\`${id}\`: ${message}.` : sentence(message ?? "")}>
      {#if state === "different" && used.length > 0}
        <button class="button" onclick={() => tryChange({ kind: "use_in_project", folder, ids: used })}>
          Lock mine
        </button>
      {:else if state === "no_source"}
        <button class="button" onclick={() => tryChange({ kind: "drop_from_project", folder, ids: [id] })}>
          Drop it
        </button>
      {/if}
    </Notice>
  {/each}
  {#each project.conflicts as { path, skill, message }, position (position)}
    <Notice text={skill ? `\`${path}\`: ${message}.` : sentence(message)} />
  {/each}
  {#each project.notes as note (note)}<Notice tone="info" text={sentence(note)} />{/each}
  {#if local.length > 0}<Notice
      tone="info"
      text="Other people cannot install {listed(local)} from skillkeep.lock, because no source is recorded."
    />{/if}
</div>

<style>
  .state:not(:has(:global(*))) {
    display: none;
  }
</style>
