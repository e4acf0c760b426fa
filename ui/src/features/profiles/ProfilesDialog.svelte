<script lang="ts">
  import { asFailure, type Failure, type Profile, type Report, type Request } from "../../api";
  import FailureNotice from "../../parts/FailureNotice.svelte";
  import Message from "../../parts/Message.svelte";
  import Modal from "../../parts/Modal.svelte";
  import Notice from "../../parts/Notice.svelte";
  import { applyChange, sendChange } from "../../shared/changes";
  import { library } from "../../shared/library.svelte";
  import { counted } from "../../shared/words";
  import { applyProfileDialog } from "./dialogs";

  let name = $state("");
  /** With any, the profile is of these tags and not of the current switches. */
  let tags: string[] = $state([]);
  let failure: Failure | undefined = $state();
  /** The last deletion. Its Undo is here, since a toast cannot be reached while a dialog is open. */
  let deletion: Report | null = $state(null);

  const profiles = $derived(library.overview?.profiles ?? []);
  const isTaken = $derived(
    profiles.some((profile) => profile.name.toLowerCase() === name.trim().toLowerCase()),
  );

  function about({ skills, tags: own }: Profile): string {
    return counted(skills, "skill") + (own.length > 0 ? `, with the tag ${own.join(" or ")}` : "");
  }

  async function send(request: Request): Promise<void> {
    failure = undefined;
    try {
      const report = await sendChange(request);
      deletion = request.kind === "delete_profile" ? report : null;
    } catch (thrown: unknown) {
      failure = asFailure(thrown);
    }
  }
</script>

<Modal
  title="Profiles"
  cancel="Close"
  action={{
    label: isTaken ? "Replace" : "Save",
    isDisabled: !name.trim(),
    run: () => applyChange({ kind: "save_profile", name: name.trim(), ids: tags.map((tag) => `tag:${tag}`) }),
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
            <p class="small"><Message text={profile.error?.message ?? about(profile)} /></p>
          </div>
          <button
            type="button"
            class="button quiet"
            aria-label="Delete {profile.name}"
            onclick={() => send({ kind: "delete_profile", name: profile.name })}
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
  {#if deletion?.operation}
    <Notice tone="info" text="{deletion.summary}.">
      <button
        type="button"
        class="button"
        onclick={() => send({ kind: "undo", operation: deletion?.operation ?? null })}
      >
        Undo
      </button>
    </Notice>
  {/if}
  <FailureNotice {failure} />
  <label class="field">
    Save {tags.length > 0 ? "these tags" : "the current switches"} under this name
    <input
      class="input"
      name="name"
      placeholder="Client A"
      spellcheck="false"
      autocomplete="off"
      data-autofocus
      bind:value={name}
    />
  </label>
  {#if library.index.tagged.size > 0}
    <div class="cluster" role="group" aria-label="Tags of the profile">
      <span class="small">Or have on only what is tagged:</span>
      {#each library.index.tagged.keys() as tag (tag)}
        <label class="cluster"><input type="checkbox" value={tag} bind:group={tags} />#{tag}</label>
      {/each}
    </div>
  {/if}
</Modal>
