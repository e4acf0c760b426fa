<script lang="ts">
  import { commands } from "../../api";
  import Switch from "../../parts/Switch.svelte";
  import { library } from "../../shared/library.svelte";
  import { toasts } from "../../shared/toasts.svelte";
  import { when } from "../../shared/words";
  import { syncNow } from "./actions";
  import { setRemoteDialog } from "./dialogs";

  const remote = $derived(library.overview?.remote);
</script>

<section class="stack">
  <h2>Other machines</h2>
  <div class="card">
    {#if remote}
      <div>
        <div class="grow">
          <span class="selectable">{library.withTilde(remote.url)}</span>
          <p class="small">
            {remote.synced_at ? `Last sync: ${when(remote.synced_at)}.` : "It has not been synced yet."}
          </p>
        </div>
        <button class="button quiet" onclick={() => commands.setRemote(null).catch(toasts.fail)}>
          Stop syncing
        </button>
        <button class="button" onclick={syncNow}>Sync now</button>
      </div>
      <div>
        <div class="grow">
          Sync automatically
          <p class="small">
            Skillkeep syncs every 15 minutes. A clash, a high risk or a secret waits for you.
          </p>
        </div>
        <Switch
          on={remote.auto}
          label="Sync automatically"
          onflip={(on) => commands.setAutoSync(on).catch(toasts.fail)}
        />
      </div>
    {:else}
      <div>
        <div class="grow">
          Have this library on your other machines
          <p class="small">Skillkeep keeps them the same through a git repository of yours.</p>
        </div>
        <button class="button" onclick={() => setRemoteDialog.open()}>Set up…</button>
      </div>
    {/if}
  </div>
</section>
