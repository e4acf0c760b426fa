<script lang="ts">
  import {
    Archive,
    Bell,
    Bot,
    Compass,
    Download,
    FolderGit2,
    HeartPulse,
    Library,
    Plus,
    Search,
    Settings,
  } from "lucide";
  import type { Skill } from "../api";
  import { countSkills } from "../library/rows";
  import Icon from "../parts/Icon.svelte";
  import NamedIcon from "../parts/NamedIcon.svelte";
  import { library } from "../state/library.svelte";
  import { navigation, type Screen } from "../state/navigation.svelte";
  import { MODIFIER } from "./shortcuts";

  const sections = $derived([
    { screen: "library", label: "Library", icon: Library, count: library.index.count },
    { screen: "discover", label: "Discover", icon: Compass, count: library.updatable.length },
    { screen: "agents", label: "Agents", icon: Bot, count: library.connected.length },
    { screen: "projects", label: "Projects", icon: FolderGit2, count: library.overview?.projects.length },
    { screen: "health", label: "Health", icon: HeartPulse, count: library.overview?.grade },
    { screen: "activity", label: "Activity", icon: Bell, count: library.waiting.length },
    { screen: "archive", label: "Archive", icon: Archive, count: 0 },
  ] as const);
  const extensions = $derived(library.inventory.skills.filter((skill) => skill.extends !== null));
  const shownBundle = $derived(navigation.screen === "library" ? navigation.bundle : null);

  const stages = $derived(library.overview?.stages ?? []);

  function reviewNext(): void {
    const shown = navigation.screen === "review" ? stages.indexOf(navigation.stage) : -1;
    navigation.review(stages[(shown + 1) % stages.length] ?? "");
  }

  function go(screen: Screen): void {
    if (screen === "library") navigation.showLibrary(null);
    else if (screen === "projects") navigation.showProject(null);
    else navigation.screen = screen;
  }

  /** Arrow keys walk the bundles, so that Tab can pass them all in one step. */
  function walk(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const buttons = [...document.querySelectorAll<HTMLElement>(".bundles .entry")];
    buttons[buttons.findIndex((button) => button === event.currentTarget) + step]?.focus();
  }
</script>

{#snippet member(skill: Skill, label: string, depth: number)}
  <button
    class={["entry", { off: !library.isEnabled(skill) }]}
    style:padding-left="{8 + depth * 16}px"
    tabindex="-1"
    onkeydown={walk}
    onclick={() => navigation.reveal(skill.id)}
  >
    <span class="twig" aria-hidden="true"></span>
    <span class="grow clip">{label}</span>
  </button>
{/snippet}

<nav aria-label="Sections">
  <div class="group">
    {#each sections as { screen, label, icon, count } (screen)}
      <button
        class="entry"
        aria-current={navigation.screen === screen && shownBundle === null ? "page" : undefined}
        onclick={() => go(screen)}
      >
        <Icon shape={icon} size={15} />
        <span class="grow">{label}</span>
        {#if count}<span class={screen === "activity" || screen === "discover" ? "badge accent" : "small"}>
            {count}
          </span>{/if}
      </button>
    {/each}
    {#if stages.length > 0}
      <button
        class="entry"
        aria-current={navigation.screen === "review" ? "page" : undefined}
        onclick={reviewNext}
      >
        <Icon shape={Download} size={15} /><span class="grow">To review</span><span class="badge accent">
          {stages.length}
        </span>
      </button>
    {/if}
  </div>
  <div class="heading small">
    <span class="grow">Bundles</span>
    <span>{library.inventory.bundles.length}</span>
    <button
      class="button quiet square"
      aria-label="New bundle"
      title="New bundle"
      onclick={() => (navigation.dialog = { kind: "new_bundle" })}
    >
      <Icon shape={Plus} />
    </button>
  </div>
  <ul class="bundles" aria-label="Bundles">
    {#each library.inventory.bundles as bundle, position (bundle.id)}
      {const skills = $derived(library.index.skillsOf.get(bundle.id) ?? [])}
      {const isTabStop = $derived(shownBundle === null ? position === 0 : shownBundle === bundle.id)}
      <li>
        <button
          class={["entry", { off: !library.isOn(bundle.id) }]}
          aria-current={shownBundle === bundle.id ? "page" : undefined}
          tabindex={isTabStop ? 0 : -1}
          title={bundle.id}
          onkeydown={walk}
          onclick={() => navigation.showLibrary(bundle.id)}
        >
          <NamedIcon name={bundle.icon} />
          <span class="grow clip">{bundle.title}</span>
          <span class="small">{library.isOn(bundle.id) ? countSkills(skills) || "" : "off"}</span>
        </button>
        <ul>
          {#each skills.filter((skill) => skill.hub !== null) as primary (primary.id)}
            <li>
              {@render member(
                primary,
                primary.title === bundle.title ? primary.name : (primary.title ?? primary.name),
                1,
              )}
              <ul>
                {#each extensions.filter((skill) => skill.extends === primary.id) as extension (extension.id)}
                  <li>{@render member(extension, extension.title ?? extension.name, 2)}</li>
                {/each}
              </ul>
            </li>
          {/each}
        </ul>
      </li>
    {/each}
  </ul>
  <div class="group last">
    <button class="entry" onclick={() => (navigation.dialog = { kind: "palette" })}>
      <Icon shape={Search} size={15} /><span class="grow clip">Find anything</span><span class="small">
        {MODIFIER}K
      </span>
    </button>
    <button
      class="entry"
      aria-current={navigation.screen === "settings" ? "page" : undefined}
      onclick={() => go("settings")}
    >
      <Icon shape={Settings} size={15} /><span class="grow">Settings</span>
    </button>
  </div>
</nav>

<style>
  nav {
    display: flex;
    flex: none;
    flex-direction: column;
    width: clamp(184px, 18vw, 240px);
    border-right: 1px solid var(--line);
    background: var(--surface-side);
  }
  .group {
    padding: 8px;
  }
  .last {
    border-top: 1px solid var(--line);
  }
  .heading {
    display: flex;
    align-items: center;
    gap: 2px;
    padding: 0 8px 0 16px;
    font-weight: 600;
  }
  .bundles {
    flex: 1;
    padding: 0 8px 8px;
    overflow-y: auto;
  }
  .entry {
    display: flex;
    align-items: center;
    gap: 8px;
    width: 100%;
    height: var(--control);
    padding: 0 8px;
    border-radius: var(--radius);
    outline-offset: -2px;
  }
  .entry :global(svg),
  .off {
    color: var(--text-faint);
  }
  .entry:hover {
    background: var(--hover);
  }
  .entry[aria-current] {
    background: var(--pressed);
    font-weight: 500;
  }
  .twig {
    width: 7px;
    height: 8px;
    margin-top: -6px;
    border: solid var(--line-strong);
    border-width: 0 0 1px 1px;
  }
</style>
