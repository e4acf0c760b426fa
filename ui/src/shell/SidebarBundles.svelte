<!-- The library's bundles, folded by the source that they came from. -->
<script lang="ts">
  import { ChevronDown, ChevronRight } from "lucide";
  import { SvelteSet } from "svelte/reactivity";
  import type { Bundle, Skill } from "../api";
  import { skillList } from "../features/library/list.svelte";
  import Icon from "../parts/Icon.svelte";
  import NamedIcon from "../parts/NamedIcon.svelte";
  import { sizeOf } from "../shared/library-index";
  import { library } from "../shared/library.svelte";
  import { counted } from "../shared/words";
  import { groupBySource } from "./bundle-groups";

  const { shownBundle }: { shownBundle: string | null } = $props();

  const opened = new SvelteSet<string>();
  const groups = $derived(groupBySource(library.inventory.bundles).filter((one) => one.bundles.length > 0));
  const extensions = $derived(library.inventory.skills.filter((skill) => skill.extends !== null));
  const current = $derived(groups.find((group) => group.bundles.some(({ id }) => id === shownBundle)));
  /** The one entry that Tab stops at: the bundle on screen, or its group if that is folded, or else the first. */
  const tabStop = $derived.by(() => {
    const group = current ?? groups[0];
    if (!group) return null;
    if (group.label !== null && !(current && opened.has(group.source))) return group;
    return current ? shownBundle : group.bundles[0]?.id;
  });

  /** Arrow keys walk the bundles, so that Tab can pass them all in one step. */
  function onArrowKey(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const buttons = [...document.querySelectorAll<HTMLElement>(".bundles .entry")];
    buttons[buttons.findIndex((button) => button === event.currentTarget) + step]?.focus();
  }

  function onGroupKey(event: KeyboardEvent, source: string): void {
    if (event.key === "ArrowRight") opened.add(source);
    else if (event.key === "ArrowLeft") opened.delete(source);
    else onArrowKey(event);
  }
</script>

{#snippet skillEntry(skill: Skill, label: string, depth: number)}
  <button
    class={["entry", { off: !library.isEnabled(skill) }]}
    style:padding-left="{8 + depth * 16}px"
    tabindex="-1"
    onkeydown={onArrowKey}
    onclick={() => skillList.reveal(skill.id)}
  >
    <span class="connector" aria-hidden="true"></span>
    <span class="grow clip">{label}</span>
  </button>
{/snippet}

{#snippet bundleEntries(bundles: Bundle[])}
  {#each bundles as bundle (bundle.id)}
    {const skills = $derived(library.index.skillsOf.get(bundle.id) ?? [])}
    <li>
      <button
        class={["entry", { off: !library.isOn(bundle.id) }]}
        aria-current={shownBundle === bundle.id ? "page" : undefined}
        tabindex={tabStop === bundle.id ? 0 : -1}
        title={bundle.id}
        onkeydown={onArrowKey}
        onclick={() => skillList.show(bundle.id)}
      >
        <NamedIcon name={bundle.icon} />
        <span class="grow clip">{bundle.title}</span>
        <span class="small">
          {library.isOn(bundle.id) ? sizeOf(library.index, bundle.id) || "" : "off"}
        </span>
      </button>
      <ul>
        {#each skills.filter((skill) => skill.hub !== null) as primary (primary.id)}
          <li>
            {@render skillEntry(
              primary,
              primary.title === bundle.title ? primary.name : (primary.title ?? primary.name),
              1,
            )}
            <ul>
              {#each extensions.filter((skill) => skill.extends === primary.id) as extension (extension.id)}
                <li>{@render skillEntry(extension, extension.title ?? extension.name, 2)}</li>
              {/each}
            </ul>
          </li>
        {/each}
      </ul>
    </li>
  {/each}
{/snippet}

<ul class="bundles" aria-label="Bundles">
  {#each groups as group (`${group.label} ${group.source}`)}
    {const { source, label, bundles } = $derived(group)}
    {const isOpen = $derived(opened.has(source))}
    {#if label === null}
      {@render bundleEntries(bundles)}
    {:else}
      <li>
        <button
          class="entry"
          aria-expanded={isOpen}
          aria-current={group === current && !isOpen ? "true" : undefined}
          tabindex={tabStop === group ? 0 : -1}
          title="{counted(bundles.length, 'bundle')}{source && ` from ${library.withTilde(source)}`}"
          onkeydown={(event) => onGroupKey(event, source)}
          onclick={() => opened.delete(source) || opened.add(source)}
        >
          <Icon shape={isOpen ? ChevronDown : ChevronRight} size={15} />
          <span class="grow clip">{label}</span>
          <span class="small">{bundles.length}</span>
        </button>
        {#if isOpen}<ul class="members" aria-label={label}>{@render bundleEntries(bundles)}</ul>{/if}
      </li>
    {/if}
  {/each}
</ul>

<style>
  .bundles {
    flex: 1;
    padding: 0 8px 8px;
    overflow-y: auto;
  }
  .members {
    padding-left: 12px;
  }
  .off {
    color: var(--text-faint);
  }
  .connector {
    width: 7px;
    height: 8px;
    margin-top: -6px;
    border: solid var(--line-strong);
    border-width: 0 0 1px 1px;
  }
</style>
