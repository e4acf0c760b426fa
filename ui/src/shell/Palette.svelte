<script lang="ts">
  import { Command, Dialog } from "bits-ui";
  import { type Action, shortcutLabel } from "../shared/action";
  import { dialogs } from "../shared/dialogs.svelte";
  import { paletteResults } from "./palette";

  let query = $state("");

  const results = $derived(paletteResults(query));

  function choose(action: Action): void {
    dialogs.close();
    action.run();
  }
</script>

<Dialog.Root open onOpenChange={() => dialogs.close()}>
  <Dialog.Portal>
    <Dialog.Overlay class="scrim" />
    <Dialog.Content class="sheet palette" aria-label="Find anything">
      <Command.Root shouldFilter={false} vimBindings={false} loop label="Find a skill, part or action">
        <Command.Input placeholder="Find a skill, part or action" bind:value={query} />
        <Command.List>
          <Command.Viewport>
            {#each results as action (action.label)}
              <Command.Item value={action.label} onSelect={() => choose(action)}>
                <div class="grow">
                  <div class="clip">{action.label}</div>
                  {#if action.description}<div class="small clip">
                      {action.description.slice(0, 160)}
                    </div>{/if}
                </div>
                <span class="small">{action.shortcut ? shortcutLabel(action.shortcut) : action.hint}</span>
              </Command.Item>
            {:else}
              <p class="soft">Nothing matches your search.</p>
            {/each}
          </Command.Viewport>
        </Command.List>
      </Command.Root>
    </Dialog.Content>
  </Dialog.Portal>
</Dialog.Root>

<style>
  p {
    padding: 8px 10px;
  }
  :global {
    .palette input {
      width: 100%;
      padding: 14px 16px;
      border: 0;
      border-bottom: 1px solid var(--line);
      background: none;
      font-size: 14px;
      outline: none;
    }
    .palette [data-command-list] {
      max-height: min(360px, 60vh);
      padding: 6px;
      overflow-y: auto;
    }
    .palette [data-command-item] {
      display: flex;
      align-items: center;
      gap: 12px;
      min-height: 32px;
      padding: 5px 10px;
      border-radius: var(--radius);
    }
    .palette [data-selected] {
      background: var(--accent-wash);
    }
  }
</style>
