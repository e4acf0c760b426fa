<script lang="ts">
  import { commands } from "../../api";
  import Diff from "../../parts/Diff.svelte";
  import FailureNotice from "../../parts/FailureNotice.svelte";
  import Modal from "../../parts/Modal.svelte";
  import { applyChange, tryChange } from "../../shared/changes";
  import { dialogs } from "../../shared/dialogs.svelte";
  import { library } from "../../shared/library.svelte";
  import { load } from "../../shared/loader.svelte";
  import { toasts } from "../../shared/toasts.svelte";

  const { id }: { id: string } = $props();

  const edit = $derived(library.overview?.edits.find((each) => each.id === id));
  const diff = load(() => commands.keptEditDiff(id));

  function dismiss(): void {
    void tryChange({ kind: "resolve_edit", id, take: false });
    dialogs.close();
  }
</script>

<Modal
  title="An edit of {edit?.file.replace('plugins/', '') ?? 'a file'}"
  cancel="Later"
  action={{
    label: "Take the edit",
    isDisabled: !edit,
    run: () => applyChange({ kind: "resolve_edit", id, take: true }),
  }}
>
  {#snippet extraButtons()}
    <button type="button" class="button" disabled={!edit} onclick={dismiss}>Keep the library's</button>
  {/snippet}
  <p class="soft">
    {edit?.reason ?? "An agent edited this file"}. Skillkeep could not safely apply the edit to the library's
    version. Choose which version to keep. The other one will be kept in the archive.
  </p>
  <FailureNotice failure={diff.failure} />
  {#if diff.value}<Diff text={diff.value} />{/if}
  {#if edit}
    <p class="small">
      To merge them by hand,
      <button
        type="button"
        class="link"
        onclick={() => commands.openAtLine("", edit.path, 1).catch(toasts.fail)}
      >
        open the edited file
      </button>.
    </p>
  {/if}
</Modal>
