<script lang="ts">
  import { Archive, FolderInput, FolderOpen, Pencil, SquarePen } from "lucide";
  import { commands, type Detail } from "../../api";
  import Icon from "../../parts/Icon.svelte";
  import NamedIcon from "../../parts/NamedIcon.svelte";
  import Switch from "../../parts/Switch.svelte";
  import { flip } from "../../shared/changes";
  import { openInEditor } from "../../shared/editor";
  import { countSkills } from "../../shared/library-index";
  import { library } from "../../shared/library.svelte";
  import { toasts } from "../../shared/toasts.svelte";
  import { counted } from "../../shared/words";
  import { startMove, startRename, uninstall } from "../library/actions";

  const { detail }: { detail: Detail } = $props();
  const { id, skill, bundle } = $derived(detail);
  const item = $derived(skill ?? bundle);
  const facts = $derived(
    [
      skill ? id : `${id} · ${counted(countSkills(library.index.skillsOf.get(id) ?? []), "skill")}`,
      detail.version && `v${detail.version.replace(/^v/, "")}`,
      detail.author,
      detail.license,
      !skill && detail.manifests.join(", "),
      item.linked_to && `links to ${library.withTilde(item.linked_to)}`,
    ].filter(Boolean),
  );
</script>

<header class="stack">
  <div>
    <div class="title">
      {#if item.icon}<NamedIcon name={item.icon} size={18} />{/if}
      <h1 class="grow selectable">{skill?.name ?? bundle.title}</h1>
      <Switch
        on={library.isOn(id)}
        muted={!library.isEnabled(item)}
        label="Enabled"
        onflip={(on) => flip([id], on)}
      />
    </div>
    <p class="small grow selectable">{facts.join(" · ")}</p>
  </div>
  {#if item.description}<p class="description soft selectable" title={item.description}>
      {item.description}
    </p>{/if}
  <div class="cluster">
    <button class="button" onclick={() => openInEditor(id)}><Icon shape={SquarePen} />Open in editor</button>
    <button class="button" title="Show in folder" onclick={() => commands.reveal(id).catch(toasts.fail)}>
      <Icon shape={FolderOpen} /><span class="wide-only">Show in folder</span>
    </button>
    <div class="organise">
      <button class="button quiet square" aria-label="Rename" title="Rename" onclick={() => startRename(id)}>
        <Icon shape={Pencil} size={15} />
      </button>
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
