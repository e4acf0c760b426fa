<script lang="ts">
  import type { Agent } from "../../api";
  import Modal from "../../parts/Modal.svelte";
  import { applyChange } from "../../shared/changes";
  import { counted } from "../../shared/words";

  const { agent }: { agent: Agent } = $props();

  let keepsCopies = $state(false);
</script>

<Modal
  title="Disconnect {agent.name}?"
  action={{
    label: "Disconnect",
    run: () => applyChange({ kind: keepsCopies ? "eject" : "disconnect", agents: [agent.id] }),
  }}
>
  <p class="soft">
    Our links go from its folder. Skills that were imported from there stay linked. You can undo this.
  </p>
  <div class="card">
    <label>
      <input type="checkbox" name="eject" bind:checked={keepsCopies} />
      <span class="grow">
        Eject: leave it copies of its {counted(agent.mounted, "skill")}<br />
        <span class="small">
          Real folders, which work without Skillkeep and no longer follow the library.
        </span>
      </span>
    </label>
  </div>
</Modal>
