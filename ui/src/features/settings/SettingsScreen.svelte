<script lang="ts">
  import { asFailure, commands } from "../../api";
  import FailureNotice from "../../parts/FailureNotice.svelte";
  import Notice from "../../parts/Notice.svelte";
  import Page from "../../parts/Page.svelte";
  import Switch from "../../parts/Switch.svelte";
  import { tryChange } from "../../shared/changes";
  import { library } from "../../shared/library.svelte";
  import { load } from "../../shared/loader.svelte";
  import { toasts } from "../../shared/toasts.svelte";
  import { listed } from "../../shared/words";
  import RemoteSettings from "../remote/RemoteSettings.svelte";
  import { counts } from "../usage/counts.svelte";
  import { startCountingDialog, stopCountingDialog } from "../usage/dialogs";
  import { ejectDialog } from "./dialogs";
  import EditorSettings from "./EditorSettings.svelte";
  import VersionRow from "./VersionRow.svelte";
  import { versions } from "./versions.svelte";

  const PRUNING_DAYS = 90;

  /** A folder that was picked but is no library yet. */
  let plainFolder: string | null = $state(null);

  const settings = load(() => commands.settings());
  const pruning = $derived(library.overview?.prune_after_days ?? null);
  const unread = $derived(
    counts.usage?.records.filter(({ places }) => places.length === 0).map(({ name }) => name) ?? [],
  );

  function save(saving: Promise<unknown>): void {
    saving.then(() => library.markChanged(), toasts.fail);
  }

  async function open(folder: string | null, create: boolean): Promise<void> {
    plainFolder = null;
    if (folder === null) return;
    await commands.openLibrary(folder, create).catch((thrown: unknown) => {
      if (asFailure(thrown).code === "E005" && !create) plainFolder = folder;
      else toasts.fail(thrown);
    });
  }
</script>

<Page title="Settings">
  <FailureNotice failure={settings.failure} />
  <section class="stack">
    <h2>Library</h2>
    <div class="card">
      <div>
        <div class="grow">
          <span class="selectable">{library.withTilde(library.view?.library ?? "")}</span>
          <p class="small">Each library has its own connected agents.</p>
        </div>
        <button
          class="button quiet"
          onclick={() => commands.revealPlace({ kind: "plugins" }).catch(toasts.fail)}
        >
          Show in folder
        </button>
        <button
          class="button"
          onclick={async () => open(await commands.pickFolder("Choose a library"), false)}
        >
          Open another…
        </button>
      </div>
      <div>
        <div class="grow">
          Delete archived items after {pruning ?? PRUNING_DAYS} days
          <p class="small">Skillkeep deletes them permanently, without asking you first.</p>
        </div>
        <Switch
          on={pruning !== null}
          label="Delete old archived items"
          onflip={(on) => save(commands.setPruning(on ? PRUNING_DAYS : null))}
        />
      </div>
      <div>
        <div class="grow">
          Count uses
          <p class="small">
            Skillkeep reads your agents' records on this machine, to show how often each skill is used.
            {unread.length > 0 ? `It cannot read those of ${listed(unread)}.` : ""}
          </p>
        </div>
        <Switch
          on={counts.isOn}
          label="Count uses"
          onflip={(on) => (on ? startCountingDialog : stopCountingDialog).open()}
        />
      </div>
      {#if library.overview && !library.has("skillkeep/skill-setup")}
        <div>
          <div class="grow">
            The skill-setup skill
            <p class="small">This skill lets your agents set up new skills with the skillkeep command.</p>
          </div>
          <button class="button" onclick={() => tryChange({ kind: "add_setup_skill" })}>Add</button>
        </div>
      {/if}
      {#if library.overview?.agents.some((agent) => agent.connected)}
        <div>
          <div class="grow">
            Stop using Skillkeep
            <p class="small">Your agents and projects keep copies of all that they have from this library.</p>
          </div>
          <button class="button" onclick={() => ejectDialog.open()}>Eject…</button>
        </div>
      {/if}
    </div>
    {#if plainFolder}
      <Notice
        tone="info"
        text={`\`${plainFolder}\` is not a library yet, because it has no \`plugins\` folder.`}
      >
        <button class="button" onclick={() => open(plainFolder, true)}>Make it one</button>
      </Notice>
    {/if}
  </section>
  {#if library.overview}<RemoteSettings />{/if}
  {#if settings.value}
    <EditorSettings settings={settings.value} onsave={save} />
    <section class="stack">
      <h2>App</h2>
      <div class="card">
        <div>
          <div class="grow">
            Start at login
            <p class="small">
              {settings.value.has_tray
                ? "When you close the window, Skillkeep keeps running in the tray and watches your library."
                : "This desktop has no tray, so closing the window quits Skillkeep."}
            </p>
          </div>
          <Switch
            on={settings.value.start_at_login}
            label="Start at login"
            onflip={(on) => save(commands.setStartAtLogin(on))}
          />
        </div>
        <div>
          <div class="grow">
            Check for updates once a day
            <p class="small">
              Skillkeep tells you when something that you installed has an update. It installs one by itself
              only for a bundle that you have set to update itself.
            </p>
          </div>
          <Switch
            on={settings.value.check_updates}
            label="Check for updates once a day"
            onflip={(on) => save(commands.setCheckUpdates(on))}
          />
        </div>
        <div>
          <div class="grow">
            Search skills.sh too
            <p class="small">
              Discover also searches this public directory. The words that you type are then sent to that
              site.
            </p>
          </div>
          <Switch
            on={settings.value.search_directory}
            label="Search skills.sh too"
            onflip={(on) => save(commands.setSearchDirectory(on))}
          />
        </div>
        {#if settings.value.check_new_versions !== null}
          <div>
            <div class="grow">
              Look for new versions of Skillkeep once a day
              <p class="small">Skillkeep tells you of one, and installs it only when you say so.</p>
            </div>
            <Switch
              on={settings.value.check_new_versions}
              label="Look for new versions of Skillkeep once a day"
              onflip={(on) => save(commands.setCheckNewVersions(on))}
            />
          </div>
        {/if}
        <VersionRow version={settings.value.version} canUpdate={settings.value.check_new_versions !== null} />
      </div>
      <FailureNotice failure={versions.failure} />
    </section>
  {/if}
</Page>
