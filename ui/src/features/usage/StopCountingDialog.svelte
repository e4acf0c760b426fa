<script lang="ts">
  import { commands } from "../../api";
  import Modal from "../../parts/Modal.svelte";
  import { library } from "../../shared/library.svelte";

  async function stop(): Promise<void> {
    await commands.setUsageCounting(false);
    library.markChanged();
  }
</script>

<Modal title="Stop counting uses?" action={{ label: "Stop and delete", isDangerous: true, run: stop }}>
  <p class="soft">
    The counts will be deleted. If you start again, Skillkeep can count only the conversations that your
    agents still have.
  </p>
</Modal>
