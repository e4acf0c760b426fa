<!-- Each way in which a project differs from its lock file. -->
<script lang="ts">
  import type { Project, LockStatus } from "../../api";
  import FailureNotice from "../../parts/FailureNotice.svelte";
  import Notice from "../../parts/Notice.svelte";
  import { tryChange } from "../../shared/changes";
  import { library } from "../../shared/library.svelte";
  import { toasts } from "../../shared/toasts.svelte";
  import { listed, sentence } from "../../shared/words";
  import { sync } from "./actions";
  import { vendorDialog } from "./dialogs";

  const { project }: { project: Project } = $props();
  const folder = $derived(project.path);
  const having = (...states: LockStatus[]): Project["items"] =>
    project.items.filter(({ state }) => states.includes(state));
  const lacking = $derived(having("missing", "outdated").map(({ id }) => `\`${id}\``));
  const unsourced = $derived(having("local").flatMap(({ used }) => used));
  /** Those that have got a source since they were locked. */
  const lockable = $derived(
    unsourced.filter((id) =>
      [id, id.split("/")[0] ?? id].some((each) => {
        const item = library.item(each);
        return item && "provenance" in item && item.provenance;
      }),
    ),
  );
  const copyable = $derived(
    unsourced.filter((id) => !library.inventory.parts.some((part) => part.id === id)),
  );
  const use = (ids: string[]): Promise<unknown> => tryChange({ kind: "use_in_project", folder, ids });
  /** A message ends in the command that helps, which is a button here. */
  const withoutCommand = (message: string | null): string => message?.replace(/; run `.*/, "") ?? "";
</script>

<div class="stack state">
  {#each project.errors as failure, position (position)}<FailureNotice {failure} />{/each}
  {#if lacking.length > 0}
    <Notice text="Your library does not have the version of {listed(lacking)} that skillkeep.lock asks for.">
      <button class="button primary" onclick={() => sync(folder, false).catch(toasts.fail)}>Sync…</button>
    </Notice>
  {/if}
  {#each having("different", "edited", "no_source", "disabled") as { id, state, message, used } (id)}
    <Notice text={state === "no_source" ? `\`${id}\`: ${message}.` : sentence(withoutCommand(message))}>
      {#if state === "different" && used.length > 0}
        <button class="button" onclick={() => use(used)}>Lock mine</button>
      {:else if state === "disabled"}
        <button class="button" onclick={() => sync(folder, false).catch(toasts.fail)}>Switch on</button>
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
  {#if unsourced.length > 0}
    <Notice
      tone="info"
      text="Other people cannot install {listed(
        unsourced.map((id) => `\`${id}\``),
      )} from skillkeep.lock, because no source is recorded."
    >
      {#if lockable.length > 0}<button class="button" onclick={() => use(lockable)}>
          Record the source
        </button>{/if}
      {#if copyable.length > 0}
        <button class="button" onclick={() => vendorDialog.open({ folder, ids: copyable })}>
          Copy into the project…
        </button>
      {/if}
    </Notice>
  {/if}
</div>

<style>
  .state:not(:has(:global(*))) {
    display: none;
  }
</style>
