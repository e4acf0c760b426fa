<script lang="ts">
  import type { CheckRequest, Fix } from "../../api";
  import Diff from "../../parts/Diff.svelte";
  import Modal from "../../parts/Modal.svelte";
  import { applyChange } from "../../shared/changes";
  import { counted } from "../../shared/words";

  const { check, fixes }: { check: CheckRequest; fixes: Fix[] } = $props();
</script>

<Modal
  title="Fix {counted(fixes.length, 'file')}?"
  action={{
    label: "Fix",
    run: () => applyChange({ kind: "fix", check, files: fixes.map((fix) => fix.path) }),
  }}
>
  <p class="soft">Skillkeep will make only the changes shown below. You can undo this.</p>
  {#each fixes as { path, diff } (path)}
    <div class="stack">
      <h2 class="grow">{path.replace(/^plugins\//, "")}</h2>
      <Diff text={diff} />
    </div>
  {/each}
</Modal>
