<script lang="ts">
  import { commands } from "../../api";
  import Diff from "../../parts/Diff.svelte";
  import FailureNotice from "../../parts/FailureNotice.svelte";
  import FileView from "../../parts/FileView.svelte";
  import Modal from "../../parts/Modal.svelte";
  import Runnables from "../../parts/Runnables.svelte";
  import { applyChange } from "../../shared/changes";
  import { load } from "../../shared/loader.svelte";
  import { counted } from "../../shared/words";

  const { id }: { id: string } = $props();

  let file: string | null = $state(null);

  const automation = load(() => commands.automation(id));
  const isApproved = $derived(automation.value?.approved === true);
  const changes = $derived(automation.value?.changes ?? []);
</script>

<Modal
  title={isApproved
    ? `What ${id} runs`
    : `Approve the hooks and servers of ${id}${changes.length > 0 ? " again" : ""}?`}
  cancel={isApproved ? "Close" : "Not now"}
  action={{
    label: isApproved ? "Revoke approval" : "Approve",
    isDangerous: true,
    isDisabled: !automation.value,
    run: () =>
      applyChange(
        isApproved
          ? { kind: "revoke_approval", id }
          : { kind: "approve", id, digest: automation.value?.digest ?? "" },
      ),
  }}
>
  <p class="soft">
    Hooks and MCP servers run automatically, and can do anything that your user account can.
    {isApproved
      ? "If they change, you will be asked to approve them again."
      : "Your agents get the bundle's skills whether or not you approve."}
  </p>
  <FailureNotice failure={automation.failure} />
  {#if changes.length > 0}
    <section class="stack" aria-label="Changed since you approved it">
      <h2>Since you approved it, {counted(changes.length, "file")} changed</h2>
      <ul class="card">
        {#each changes as { path, kind, diff } (path)}
          <li>
            <p class="file">
              <span class="grow clip" title={path}>{path}</span><span class="badge warning">{kind}</span>
            </p>
            <Diff text={diff} />
          </li>
        {/each}
      </ul>
    </section>
  {/if}
  {#if automation.value}<Runnables runnables={automation.value.runs} onopen={(path) => (file = path)} />{/if}
  {#if file !== null}
    {const path = $derived(file)}
    <FileView read={() => commands.readFile(id, path)} onfollow={(other) => (file = other)} />
  {/if}
</Modal>

<style>
  .card {
    overflow: hidden;
  }
  .card > li {
    display: block;
    padding: 0;
  }
  .file {
    display: flex;
    align-items: center;
    gap: 8px;
    padding: 8px 12px;
  }
</style>
