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
    Skillkeep will remove its links and generated files from this agent's folder. Skills that you imported
    from that folder stay linked, and it gets back its own copy of any plugin that you took over. You can undo
    this.
  </p>
  <div class="card">
    <label>
      <input type="checkbox" name="eject" bind:checked={keepsCopies} />
      <span class="grow">
        Eject: give the agent its own copies of its {counted(agent.mounted, "skill")}<br />
        <span class="small">
          The copies work without Skillkeep, and do not change when the library changes.
        </span>
      </span>
    </label>
  </div>
</Modal>
