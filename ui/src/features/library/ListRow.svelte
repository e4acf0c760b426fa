<script lang="ts">
  import { ChevronDown, ChevronRight, Link, Package } from "lucide";
  import Icon from "../../parts/Icon.svelte";
  import KindIcon from "../../parts/KindIcon.svelte";
  import Switch from "../../parts/Switch.svelte";
  import { flip } from "../../shared/changes";
  import { openInEditor } from "../../shared/editor";
  import { contentsOf } from "../../shared/library-index";
  import { library } from "../../shared/library.svelte";
  import { capitalised, counted, listed, when } from "../../shared/words";
  import { counts } from "../usage/counts.svelte";
  import { type Tally, usesInWords } from "../usage/tallies";
  import { skillList } from "./list.svelte";
  import { type Row, ROW_HEIGHT } from "./rows";

  interface Props {
    row: Row;
    position: number;
    /** A search shows no bundles above its results, so each names its own. */
    isResult: boolean;
    isSelected: boolean;
    isCursor: boolean;
    onchoose: (event: MouseEvent) => void;
    onpress: () => void;
  }

  const { row, position, isResult, isSelected, isCursor, onchoose, onpress }: Props = $props();

  const item = $derived(row.item);
  const isEnabled = $derived(library.isEnabled(item));
  const attention = $derived(
    library.index.attention.get(row.id) ??
      (row.kind === "part" && isEnabled && library.awaitsApproval(row.item) ? "needs approval" : undefined),
  );
  const isDraft = $derived(row.kind === "skill" && row.item.status === "draft");
  const isTopLevel = $derived(isResult || !row.id.includes("/"));

  const tally = $derived(counts.tallies.get(row.id));

  function aboutUses(own: Tally): string {
    return capitalised(usesInWords(own)) + (own.lastUsed ? `. Last use: ${when(own.lastUsed)}` : "");
  }

  function fold(event: MouseEvent): void {
    event.stopPropagation();
    if (!isResult && !skillList.collapsed.delete(row.id)) skillList.collapsed.add(row.id);
  }

  /** The list keeps the focus, since a row may be scrolled out of existence. */
  function press(event: MouseEvent): void {
    event.preventDefault();
    onpress();
  }
</script>

<!-- svelte-ignore a11y_click_events_have_key_events (the list handles the keys) -->
<div
  id="row-{position}"
  class={["row", row.kind, { off: !isEnabled, cursor: isCursor, top: isTopLevel }]}
  style:height="{ROW_HEIGHT}px"
  role="row"
  tabindex="-1"
  data-id={row.id}
  aria-rowindex={position + 1}
  aria-level={isTopLevel ? 1 : 2}
  aria-selected={isSelected}
  aria-expanded={row.kind === "bundle" && row.hasRows ? row.isOpen : undefined}
  onmousedown={press}
  onclick={onchoose}
  ondblclick={row.kind === "bundle" ? fold : () => openInEditor(row.id)}
>
  <div class="fold" role="gridcell">
    {#if row.kind === "bundle" && row.hasRows}
      <button
        tabindex="-1"
        aria-label="{row.isOpen ? 'Collapse' : 'Expand'} {row.id}"
        onclick={fold}
        ondblclick={(event) => event.stopPropagation()}
      >
        {#if row.isOpen}<Icon shape={ChevronDown} />{:else}<Icon shape={ChevronRight} />{/if}
      </button>
    {:else if row.kind === "part"}
      <KindIcon kind={row.item.kind} />
    {:else if row.kind === "bundle" && isResult}
      <Icon shape={Package} label="bundle" />
    {/if}
  </div>
  <div class="grow" role="gridcell">
    <div class="title">
      <span class="name clip">{row.kind === "bundle" ? row.item.title : row.item.name}</span>
      {#if row.kind === "bundle"}<span
          class="small count"
          title={contentsOf(library.index, row.id).join(", ")}
        >
          {row.count || "no skills"}
        </span>{/if}
      {#if isResult && row.kind !== "bundle" && row.item.bundle !== row.id}
        <span class="small clip home">in {row.item.bundle}</span>
      {/if}
      {#if row.kind !== "part" && row.item.linked_to}<Icon shape={Link} size={12} label="linked" />{/if}
      {#if !isEnabled}<span class="badge">{library.isOn(row.id) ? "bundle off" : "disabled"}</span>{/if}
      {#if row.kind === "skill" && row.item.status === "starter"}<span class="badge">starter</span>{/if}
      {#if isEnabled && item.off_for.length > 0}<span
          class="badge"
          title="Off for {listed(item.off_for.map(library.agentName))}"
        >
          off for {counted(item.off_for.length, "agent")}
        </span>{/if}
      {#if isEnabled && item.project_only}<span class="badge">projects only</span>{/if}
      {#if isEnabled && item.manual_only}<span class="badge">manual-only</span>{/if}
      {#if library.updatable.includes(row.id)}<span class="badge accent">update</span>{/if}
      {#if attention}<span class="badge warning">{attention}</span>{/if}
    </div>
    <p class="small clip">
      {#if row.kind !== "part" && row.item.tags.length > 0}<span class="tags">
          #{row.item.tags.join(" #")}
        </span>{/if}
      {item.description?.slice(0, 120) ?? (isDraft ? "No SKILL.md yet" : "No description")}
    </p>
  </div>
  {#if counts.isOn}
    <div class={["uses", { small: !tally?.uses }]} role="gridcell" title={tally && aboutUses(tally)}>
      {#if tally}{tally.uses?.toLocaleString("en") ?? "?"}{/if}
    </div>
  {/if}
  <div class="switch" role="gridcell">
    <Switch
      on={library.isOn(row.id)}
      muted={!isEnabled || (row.kind === "skill" && row.item.status !== "ready")}
      label={row.id}
      tabindex={-1}
      onflip={(on) => flip([row.id], on)}
    />
  </div>
</div>

<style>
  .row {
    display: flex;
    align-items: center;
    padding-right: 16px;
  }
  .bundle {
    background: var(--surface-side);
  }
  .top {
    box-shadow: 0 -1px var(--line);
  }
  .row:hover {
    background-image: linear-gradient(var(--hover), var(--hover));
  }
  .row[aria-selected="true"] {
    background: var(--accent-wash);
  }
  .fold,
  .fold button {
    display: grid;
    flex: none;
    place-items: center;
    width: 30px;
    height: 100%;
    color: var(--text-faint);
  }
  .title {
    display: flex;
    align-items: center;
    gap: 7px;
  }
  .bundle .name {
    font-weight: 650;
  }
  .skill .name,
  .part .name {
    font-weight: 450;
  }
  .count {
    flex: none;
  }
  .home {
    flex-shrink: 100;
  }
  .off .name {
    color: var(--text-faint);
  }
  .tags {
    color: var(--accent-text);
  }
  .uses {
    flex: none;
    min-width: 34px;
    text-align: right;
    font-variant-numeric: tabular-nums;
  }
  .switch {
    display: flex;
    margin-left: 14px;
  }
</style>
