<script lang="ts">
  import { X } from "lucide";
  import { commands, type Settings } from "../../api";
  import Icon from "../../parts/Icon.svelte";

  const { settings, onsave }: { settings: Settings; onsave: (saving: Promise<unknown>) => void } = $props();

  let extension = $state("");
  let command = $state("");

  const typedEnding = $derived(
    extension
      .trim()
      .toLowerCase()
      .replace(/^\*?\./, ""),
  );
  const offers = $derived([{ name: "System default", command: null }, ...settings.detected_editors]);

  function setEditor(editor: string | null): void {
    onsave(commands.setEditors(editor, settings.editors_by_extension));
  }

  function setFor(ending: string, editor: string | null): Promise<unknown> {
    const others = Object.entries(settings.editors_by_extension).filter(([other]) => other !== ending);
    return commands.setEditors(
      settings.editor,
      Object.fromEntries(editor ? [...others, [ending, editor]] : others),
    );
  }

  function add(event: Event): void {
    event.preventDefault();
    onsave(setFor(typedEnding, command.trim()).then(() => ([extension, command] = ["", ""])));
  }
</script>

<section class="stack">
  <h2>Editor</h2>
  <div class="card">
    <div>
      <div class="stack grow">
        <div class="cluster" role="group" aria-label="Editors found">
          {#each offers as offer (offer.name)}
            {const isChosen = $derived(settings.editor === offer.command)}
            <button
              class={["button", { primary: isChosen }]}
              aria-pressed={isChosen}
              onclick={() => setEditor(offer.command)}
            >
              {offer.name}
            </button>
          {/each}
        </div>
        <label class="field">
          <span class="small">
            You can also enter your own command. The file's path replaces {"{path}"}, or is added at the end.
          </span>
          <input
            class="input"
            name="editor"
            placeholder="kitty nvim"
            spellcheck="false"
            value={settings.editor ?? ""}
            onchange={(event) => setEditor(event.currentTarget.value.trim() || null)}
          />
        </label>
      </div>
    </div>
    {#each Object.entries(settings.editors_by_extension) as [ending, editor] (ending)}
      <div>
        <code class="ending">.{ending}</code>
        <code class="grow">{editor}</code>
        <button
          class="button quiet square"
          aria-label="Remove the editor for .{ending}"
          onclick={() => onsave(setFor(ending, null))}
        >
          <Icon shape={X} />
        </button>
      </div>
    {/each}
    <form onsubmit={add}>
      <input
        class="input ending"
        aria-label="File extension"
        placeholder=".md"
        spellcheck="false"
        bind:value={extension}
      />
      <input
        class="input"
        aria-label="Editor for that extension"
        placeholder="Editor for files with this extension"
        spellcheck="false"
        bind:value={command}
      />
      <button class="button" disabled={!typedEnding || !command.trim()}>Add</button>
    </form>
  </div>
</section>

<style>
  .ending {
    flex: none;
    width: 80px;
  }
</style>
