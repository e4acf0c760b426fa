<script lang="ts">
  import Message from "../../parts/Message.svelte";
  import Modal from "../../parts/Modal.svelte";
  import { applyChange, tryChange } from "../../shared/changes";
  import { library } from "../../shared/library.svelte";
  import { counted } from "../../shared/words";
  import { applyProfileDialog } from "./dialogs";

  let name = $state("");

  const profiles = $derived(library.overview?.profiles ?? []);
  const isTaken = $derived(profiles.some((profile) => profile.name === name.trim()));
</script>

<Modal
  title="Profiles"
  cancel="Close"
  action={{
    label: isTaken ? "Replace" : "Save",
    isDisabled: !name.trim(),
    run: () => applyChange({ kind: "save_profile", name: name.trim() }),
  }}
>
  <p class="soft">
    A profile remembers which skills are on and off, so that you can return to that setup later.
  </p>
  {#if profiles.length > 0}
    <ul class="card" aria-label="Profiles">
      {#each profiles as profile (profile.name)}
        <li>
          <div class="grow">
            {profile.name}
            <p class="small"><Message text={profile.error?.message ?? counted(profile.skills, "skill")} /></p>
          </div>
          <button
            type="button"
            class="button quiet"
            aria-label="Delete {profile.name}"
            onclick={() => tryChange({ kind: "delete_profile", name: profile.name })}
          >
            Delete
          </button>
          {#if profile.active}<span class="badge accent">active</span>
          {:else if !profile.error}
            <button
              type="button"
              class="button"
              aria-label="Apply {profile.name}"
              onclick={() => applyProfileDialog.open({ name: profile.name })}
            >
              Apply…
            </button>
          {/if}
        </li>
      {/each}
    </ul>
  {/if}
  <label class="field">
    Save the current switches under this name
    <input
      class="input"
      name="name"
      placeholder="work"
      spellcheck="false"
      autocomplete="off"
      data-autofocus
      bind:value={name}
    />
  </label>
</Modal>
