<!-- The version of Skillkeep, and the way to a newer one. -->
<script lang="ts">
  import { commands } from "../../api";
  import { toasts } from "../../shared/toasts.svelte";
  import { versions } from "./versions.svelte";

  const { version, canUpdate }: { version: string; canUpdate: boolean } = $props();

  const newer = $derived(versions.newer);
  const status = $derived(
    {
      unknown: "",
      looking: "Looking for a new version…",
      known: newer ? `Version ${newer} is available.` : "This is the latest version.",
      installing: "Downloading the new version, and checking its signature…",
    }[versions.state],
  );
  const isBusy = $derived(versions.state === "looking" || versions.state === "installing");
</script>

<div>
  <div class="grow">
    Skillkeep {version}
    <p class="small" role="status">{status}</p>
  </div>
  <button class="button quiet" onclick={() => commands.revealPlace({ kind: "logs" }).catch(toasts.fail)}>
    Show logs
  </button>
  {#if newer}
    <button class="button primary" disabled={isBusy} onclick={() => versions.install(newer)}>
      Install and restart
    </button>
  {:else if canUpdate}
    <button class="button" disabled={isBusy} onclick={() => versions.look()}>Look for a new version</button>
  {/if}
</div>
