<script lang="ts">
  import { Tabs } from "bits-ui";
  import { commands, type Detail } from "../../api";
  import DocumentView from "../../parts/DocumentView.svelte";
  import Empty from "../../parts/Empty.svelte";
  import FileBrowser from "../../parts/FileBrowser.svelte";
  import FileView from "../../parts/FileView.svelte";
  import NamedIcon from "../../parts/NamedIcon.svelte";
  import { openInEditor } from "../../shared/editor";
  import { runsByItself } from "../../shared/kinds";
  import { library } from "../../shared/library.svelte";
  import AgentsTab from "../agents/AgentsTab.svelte";
  import HealthTab from "../health/HealthTab.svelte";
  import { adoptDialog } from "../install/dialogs";
  import SourceTab from "../install/SourceTab.svelte";
  import DependenciesTab from "./DependenciesTab.svelte";
  import PartsTab from "./PartsTab.svelte";
  import PartText from "./PartText.svelte";
  import { detailTab } from "./tab.svelte";

  const { detail }: { detail: Detail } = $props();

  let file: string | null = $state(null);

  const provenance = $derived(detail.skill?.provenance ?? detail.bundle.provenance);
  const pages = $derived(
    detail.pages.map((page, position) => ({ ...page, key: `${detail.id} ${position}` })),
  );
  const parts = $derived(library.index.partsOf.get(detail.id) ?? []);
  const agentsTab = { key: "agents", label: "Agents", icon: null };
  const tabs = $derived(
    detail.part
      ? [
          { key: "document", label: runsByItself(detail.part) ? "What it runs" : "Instructions", icon: null },
          agentsTab,
        ]
      : [
          ...(detail.document
            ? [{ key: "document", label: detail.skill ? "Instructions" : "Read me", icon: null }]
            : []),
          ...pages,
          ...(parts.length > 0 ? [{ key: "parts", label: "Parts", icon: null }] : []),
          { key: "files", label: "Files", icon: null },
          { key: "dependencies", label: "Dependencies", icon: null },
          { key: "source", label: "Source", icon: null },
          agentsTab,
          { key: "health", label: "Health", icon: null },
        ],
  );
  const current = $derived(
    (tabs.find((tab) => tab.key === detailTab.chosen) ?? pages.find((page) => page.is_default) ?? tabs[0])
      ?.key ?? "files",
  );
  const page = $derived(pages.find((each) => each.key === current));

  function follow(path: string): void {
    file = path;
    detailTab.chosen = "files";
  }
</script>

<Tabs.Root value={current} onValueChange={(key) => (detailTab.chosen = key)} class="tabs">
  <Tabs.List aria-label="About {detail.id}">
    {#each tabs as tab (tab.key)}
      <Tabs.Trigger value={tab.key}>
        {#if tab.icon}<NamedIcon name={tab.icon} size={13} />{/if}{tab.label}
      </Tabs.Trigger>
    {/each}
  </Tabs.List>
  <Tabs.Content value={current}>
    {#if current === "document" && detail.part}
      <PartText part={detail.part} document={detail.document} />
    {:else if current === "parts"}
      <PartsTab {parts} />
    {:else if current === "document" && detail.document}
      <DocumentView document={detail.document} onfollow={follow} />
    {:else if page?.file}
      {const skill = $derived(page.skill)}
      {const path = $derived(page.file)}
      <FileView read={() => commands.readFile(skill, path)} onfollow={follow} />
    {:else if page}
      <Empty title="This page has not been written yet" text="Add dashboard/{page.id}.md to {page.skill}." />
    {:else if current === "files"}
      <FileBrowser
        files={detail.files}
        bind:file
        read={(path) => commands.readFile(detail.id, path)}
        onedit={(path) => openInEditor(detail.id, path)}
      />
    {:else if current === "source" && provenance}
      <SourceTab {detail} {provenance} />
    {:else if current === "source" && (detail.skill ?? detail.bundle).linked_to}
      <Empty
        title="This is a link to a checkout"
        text="Update the checkout yourself, and your agents will get the change immediately."
      />
    {:else if current === "source"}
      <Empty
        title="This has no source"
        text="Skillkeep did not install it, so it does not check it for updates."
      >
        <button class="button" onclick={() => adoptDialog.open({ id: detail.id })}>
          Give it a source…
        </button>
      </Empty>
    {:else if current === "health"}
      <HealthTab id={detail.id} />
    {:else if current === "dependencies"}
      <DependenciesTab id={detail.id} />
    {:else}
      <AgentsTab id={detail.id} />
    {/if}
  </Tabs.Content>
</Tabs.Root>
