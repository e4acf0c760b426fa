<script lang="ts">
  import { SvelteSet } from "svelte/reactivity";
  import icon from "../../../../icons/icon.svg";
  import { asFailure, commands, type Failure } from "../../api";
  import FailureNotice from "../../parts/FailureNotice.svelte";
  import { library } from "../../shared/library.svelte";
  import { load } from "../../shared/loader.svelte";
  import { toasts } from "../../shared/toasts.svelte";
  import { importDialog } from "../import/dialogs";
  import { sync } from "../remote/actions";

  const { suggested }: { suggested: string } = $props();

  let picked: string | null = $state(null);
  let loginChoice: boolean | null = $state(null);
  let hasLibrary = $state(false);
  let url = $state("");
  let setupSkill = $state(false);
  let failure: Failure | undefined = $state();
  let isBusy = $state(false);

  const ticked = new SvelteSet<string>();
  const folder = $derived(picked ?? suggested);
  const agents = load(() => commands.detectedAgents(folder));
  const settings = load(() => commands.settings());
  const startAtLogin = $derived(loginChoice ?? settings.value?.start_at_login ?? false);

  async function pick(): Promise<void> {
    picked = (await commands.pickFolder("Choose or create a library")) ?? picked;
  }

  async function offerImport(): Promise<void> {
    const { skills, parts, managed } = await commands.importCandidates();
    const hasPlugin = managed.some((plugin) => !plugin.obstacle && !plugin.taken_over_by);
    if (skills.length > 0 || parts.some((part) => part.in_all) || hasPlugin) importDialog.open();
  }

  async function finish(event: Event): Promise<void> {
    event.preventDefault();
    isBusy = true;
    const choices = {
      library: folder,
      agents: [...ticked],
      start_at_login: startAtLogin,
      setup_skill: setupSkill,
    };
    // This screen is gone by then, so a failure is a toast. Settings can try again.
    const address = hasLibrary ? url.trim() : "";
    await commands
      .finishFirstRun(choices)
      .then(() => (address ? sync(address).catch(toasts.fail) : offerImport()))
      .catch((thrown: unknown) => (failure = asFailure(thrown)));
    isBusy = false;
  }
</script>

<main>
  <form class="stack" onsubmit={finish}>
    <header>
      <img src={icon} alt="" width="48" height="48" />
      <div>
        <h1>Welcome to Skillkeep</h1>
        <p class="soft">Keep your skills in one library, and switch them on or off for all your agents.</p>
      </div>
    </header>
    <h2>Your library</h2>
    <div class="card">
      <div>
        <div class="grow">
          {library.withTilde(folder)}
          <p class="small">
            The library is an ordinary folder. Skillkeep creates a plugins folder in it for your skills.
          </p>
        </div>
        <button type="button" class="button" onclick={pick}>Choose…</button>
      </div>
      <label>
        <input type="checkbox" name="has-library" bind:checked={hasLibrary} />
        I already have a library, which another machine syncs
      </label>
      {#if hasLibrary}
        <div>
          <input
            class="input grow"
            name="url"
            aria-label="The address of its git repository"
            placeholder="git@github.com:me/skills.git"
            spellcheck="false"
            required
            bind:value={url}
          />
        </div>
      {/if}
    </div>
    <h2>Agents to connect</h2>
    <div class="card">
      {#each agents.value ?? [] as agent (agent.id)}
        <label>
          <input
            type="checkbox"
            name={agent.id}
            checked={agent.connected || ticked.has(agent.id)}
            disabled={agent.connected}
            onchange={(event) =>
              event.currentTarget.checked ? ticked.add(agent.id) : ticked.delete(agent.id)}
          />
          <span class="grow">{agent.name}{agent.connected ? " (connected already)" : ""}</span>
          <span class="small">{library.withTilde(agent.path ?? "")}</span>
        </label>
      {:else}
        <p class="soft">
          {agents.value ? "No agents were found on this machine. You can connect one later." : "Looking…"}
        </p>
      {/each}
    </div>
    <p class="small">
      Skillkeep links your skills into the folder of each agent that you tick. It does not touch the files
      that are already there.
    </p>
    <div class="card">
      <label>
        <input type="checkbox" name="setup-skill" bind:checked={setupSkill} />
        Add the skill-setup skill, so that agents can set up new skills
      </label>
      <label>
        <input
          type="checkbox"
          name="start-at-login"
          bind:checked={() => startAtLogin, (on) => (loginChoice = on)}
        />
        Start at login, so that changes reach agents at once
      </label>
    </div>
    <FailureNotice failure={failure ?? agents.failure} />
    <button class="button primary" disabled={isBusy}>Done</button>
  </form>
</main>

<style>
  main {
    display: flex;
    height: 100vh;
    padding: 28px;
    overflow-y: auto;
  }
  form {
    width: 540px;
    margin: auto;
  }
  header {
    display: flex;
    align-items: center;
    gap: 14px;
  }
  h2 {
    margin-top: 10px;
  }
  label {
    min-height: 38px;
  }
  .primary {
    justify-self: end;
    margin-top: 6px;
    padding: 0 22px;
  }
</style>
