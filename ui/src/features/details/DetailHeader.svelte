<script lang="ts">
  import { Archive, FolderInput, FolderOpen, Pencil, Share, SquarePen } from "lucide";
  import { commands, type Detail } from "../../api";
  import Icon from "../../parts/Icon.svelte";
  import KindIcon from "../../parts/KindIcon.svelte";
  import NamedIcon from "../../parts/NamedIcon.svelte";
  import Switch from "../../parts/Switch.svelte";
  import { flip } from "../../shared/changes";
  import { openInEditor } from "../../shared/editor";
  import { nounOf, runsByItself } from "../../shared/kinds";
  import { contentsOf } from "../../shared/library-index";
  import { library } from "../../shared/library.svelte";
  import { toasts } from "../../shared/toasts.svelte";
  import { capitalised } from "../../shared/words";
  import { exportDialog } from "../export/dialogs";
  import { startMove, startRename, uninstall } from "../library/actions";

  const { detail }: { detail: Detail } = $props();
  const { id, skill, part, bundle } = $derived(detail);
  const folder = $derived(part ? null : (skill ?? bundle));
  const item = $derived(part ?? skill ?? bundle);
  /** What a hook or server runs has a tab of its own. */
  const description = $derived(part && runsByItself(part) ? null : item.description);
  const facts = $derived(
    [
      part && capitalised(nounOf(part)),
      id,
      item === bundle && (contentsOf(library.index, id).join(", ") || "0 skills"),
      detail.version && `v${detail.version.replace(/^v/, "")}`,
      detail.author,
      detail.license,
      item === bundle && detail.manifests.join(", "),
      folder?.linked_to && `links to ${library.withTilde(folder.linked_to)}`,
    ].filter(Boolean),
  );
</script>

<header class="stack">
  <div>
    <div class="title">
      {#if part}<KindIcon kind={part.kind} size={18} />{/if}
      {#if folder?.icon}<NamedIcon name={folder.icon} size={18} />{/if}
      <h1 class="grow selectable">{part?.name ?? skill?.name ?? bundle.title}</h1>
      <Switch
        on={library.isOn(id)}
        muted={!library.isEnabled(item)}
        label="Enabled"
        onflip={(on) => flip([id], on)}
      />
    </div>
    <p class="small grow selectable">{facts.join(" · ")}</p>
  </div>
  {#if description}<p class="description soft selectable" title={description}>
      {description}
    </p>{/if}
  <div class="cluster">
    <button class="button" onclick={() => openInEditor(id)}><Icon shape={SquarePen} />Open in editor</button>
    <button class="button" title="Show in folder" onclick={() => commands.reveal(id).catch(toasts.fail)}>
      <Icon shape={FolderOpen} /><span class="wide-only">Show in folder</span>
    </button>
    <div class="organise">
      {#if !part}
        <button
          class="button quiet square"
          aria-label="Rename"
          title="Rename"
          onclick={() => startRename(id)}
        >
          <Icon shape={Pencil} size={15} />
        </button>{/if}
      {#if skill}
        <button
          class="button quiet square"
          aria-label="Move to another bundle"
          title="Move to another bundle"
          onclick={() => startMove([id])}
        >
          <Icon shape={FolderInput} size={15} />
        </button>
      {/if}
      <button
        class="button quiet square"
        aria-label="Export as a plugin"
        title="Export as a plugin"
        onclick={() => exportDialog.open({ ids: [id] })}
      >
        <Icon shape={Share} size={15} />
      </button>
      <button class="button quiet" title="Move to the archive" onclick={() => uninstall([id])}>
        <Icon shape={Archive} size={15} />Uninstall
      </button>
    </div>
  </div>
</header>

<style>
  .title {
    display: flex;
    align-items: center;
    gap: 9px;
  }
  .organise {
    display: flex;
    margin-left: auto;
  }
  .description {
    display: -webkit-box;
    overflow: hidden;
    overflow-wrap: anywhere;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 6;
    line-clamp: 6;
  }
  @media (max-width: 1060px) {
    .wide-only {
      display: none;
    }
  }
</style>
