<script lang="ts">
  import { tick, untrack } from "svelte";
  import { VList, type VListHandle } from "virtua/svelte";
  import { flip } from "../../shared/changes";
  import { openInEditor } from "../../shared/editor";
  import { library } from "../../shared/library.svelte";
  import { canRename, startRename, uninstall } from "./actions";
  import { skillList } from "./list.svelte";
  import ListRow from "./ListRow.svelte";
  import { idsBetween, isFlat, type Row, ROW_HEIGHT } from "./rows";

  const PAGE = 10;

  const { rows }: { rows: Row[] } = $props();

  let grid: HTMLElement | undefined = $state();
  let list: VListHandle | undefined = $state();
  /** The row that the keys act from. */
  let cursorId: string | undefined = $state();
  /** Where the cursor last was, so that the keys carry on from a row that has gone. */
  let lastCursor = 0;
  let shown: { rows: Row[]; filterKey: string } | undefined;

  /** The list would otherwise spend its first frame measuring, empty. */
  let firstScreenful: number[] | undefined = $state.raw([
    ...Array(Math.ceil(innerHeight / ROW_HEIGHT)).keys(),
  ]);
  requestAnimationFrame(() => setTimeout(() => (firstScreenful = undefined)));

  const isSearch = $derived(isFlat(skillList));
  const selected = $derived(new Set(skillList.selection));
  const cursor = $derived(positionOf(skillList.selection.length === 1 ? skillList.selection[0] : cursorId));
  /** A screen reader needs the cursor's row, also when it is out of view. */
  const keepMounted = $derived(firstScreenful ?? (cursor < 0 ? undefined : [cursor]));
  /** Keys never act on what a search has hidden. */
  const targets = $derived(rows.filter((row) => selected.has(row.id)).map((row) => row.id));

  /** The id is read once, since reading state for each of 10,000 rows takes most of a frame. */
  function positionOf(id: string | null | undefined): number {
    return id ? rows.findIndex((row) => row.id === id) : -1;
  }

  /** Takes the focus, on the best match of a search, or else on the first skill or part. */
  export function enter(): void {
    grid?.focus();
    moveTo(isSearch ? 0 : rows.findIndex((row) => row.kind !== "bundle"), false);
  }

  // Rows that come or go above the viewport must not move what the user is looking at.
  $effect.pre(() => {
    const [before, now] = [
      shown,
      {
        rows,
        filterKey: `${skillList.bundle} ${skillList.filter} ${skillList.kind} ${skillList.tag} ${skillList.order} ${skillList.query}`,
      },
    ];
    shown = now;
    untrack(() => {
      if (!list || !before || skillList.scrollTarget !== null) return;
      const scrolled = list.getScrollOffset();
      const top = Math.floor(scrolled / ROW_HEIGHT);
      const moved = positionOf(before.rows[top]?.id);
      if (before.filterKey !== now.filterKey) {
        lastCursor = 0;
        void tick().then(() => list?.scrollTo(0));
      } else if (scrolled > 0 && moved >= 0 && moved !== top)
        void tick().then(() => list?.scrollTo(scrolled + (moved - top) * ROW_HEIGHT));
    });
  });

  $effect(() => {
    const position = positionOf(skillList.scrollTarget);
    if (position < 0) return;
    skillList.scrollTarget = null;
    untrack(() => list?.scrollToIndex(position, { align: "center" }));
    requestAnimationFrame(() => grid?.focus());
  });

  $effect(() => {
    if (cursor >= 0) lastCursor = cursor;
  });

  function choose(id: string, { extend, toggle }: { extend: boolean; toggle: boolean }): void {
    const { selection } = skillList;
    cursorId = id;
    skillList.scrollTarget = null;
    if (extend) skillList.selection = idsBetween(rows, selection[0], id);
    else if (toggle)
      skillList.selection = selected.has(id) ? selection.filter((other) => other !== id) : [...selection, id];
    else skillList.selection = [id];
  }

  function moveTo(target: number, extend: boolean): void {
    const position = Math.min(Math.max(target, 0), rows.length - 1);
    const row = rows[position];
    if (row) choose(row.id, { extend, toggle: false });
    list?.scrollToIndex(position, { align: "nearest" });
  }

  function onKey(event: KeyboardEvent): void {
    const row = rows[cursor];
    const bundle = row?.kind === "bundle" ? row.id : row?.item.bundle;
    const moves: Record<string, number | undefined> = {
      ArrowDown: cursor < 0 ? lastCursor : cursor + 1,
      ArrowUp: lastCursor - 1,
      PageDown: lastCursor + PAGE,
      PageUp: lastCursor - PAGE,
      Home: 0,
      End: rows.length,
    };
    const move = moves[event.key];
    if (move !== undefined) moveTo(move, event.shiftKey);
    else if (event.key === "a" && (event.ctrlKey || event.metaKey))
      skillList.selection = rows.filter((each) => each.kind !== "bundle").map((each) => each.id);
    else if (targets.length === 0) return;
    else if (event.key === " ") void flip(targets, !targets.every((id) => library.isOn(id)));
    else if (event.key === "Delete" || (event.key === "Backspace" && event.metaKey)) void uninstall(targets);
    else if (event.key === "Escape") skillList.selection = [];
    else if (row === undefined || bundle === undefined) return;
    else if (event.key === "Enter") openInEditor(row.id);
    else if (event.key === "F2" && canRename(row.id)) startRename(row.id);
    else if (isSearch) return;
    else if (event.key === "ArrowRight") skillList.collapsed.delete(bundle);
    else if (event.key === "ArrowLeft" && row.kind === "bundle") skillList.collapsed.add(bundle);
    else if (event.key === "ArrowLeft")
      moveTo(
        rows.findIndex((each) => each.id === bundle),
        false,
      );
    else return;
    event.preventDefault();
  }
</script>

<div
  bind:this={grid}
  class="grid"
  role="treegrid"
  data-default-focus
  aria-label="Skills and parts"
  aria-multiselectable="true"
  aria-rowcount={rows.length}
  aria-activedescendant={cursor < 0 ? undefined : `row-${cursor}`}
  tabindex="0"
  onkeydown={onKey}
>
  <VList
    bind:this={list}
    data={rows}
    getKey={(row: Row) => row.id}
    itemSize={ROW_HEIGHT}
    bufferSize={2 * ROW_HEIGHT}
    {keepMounted}
    role="rowgroup"
    tabindex={-1}
  >
    {#snippet children(row: Row, position: number)}
      <ListRow
        {row}
        {position}
        isResult={isSearch}
        isSelected={selected.has(row.id)}
        isCursor={position === cursor}
        onchoose={(event) =>
          choose(row.id, { extend: event.shiftKey, toggle: event.ctrlKey || event.metaKey })}
        onpress={() => grid?.focus()}
      />
    {/snippet}
  </VList>
</div>

<style>
  .grid {
    flex: 1;
    min-height: 0;
    outline: none;
  }
  :global([data-keyboard]) .grid:focus :global(.cursor),
  :global([data-keyboard]) .grid:focus:not([aria-activedescendant]) {
    outline: 2px solid var(--accent);
    outline-offset: -2px;
  }
</style>
