import { tick } from "svelte";
import { commands, type Request } from "../../api";
import type { Action } from "../../shared/action";
import { flip, sendChange, tryChange } from "../../shared/changes";
import { openInEditor } from "../../shared/editor";
import { canBeManual, KINDS } from "../../shared/kinds";
import { library } from "../../shared/library.svelte";
import { navigation } from "../../shared/navigation.svelte";
import { toasts } from "../../shared/toasts.svelte";
import { exportDialog } from "../export/dialogs";
import { tagDialog } from "../tags/dialogs";
import { impactDialog, moveOrRenameDialog, newBundleDialog, newSkillDialog } from "./dialogs";
import { skillList } from "./list.svelte";

/** The changes that can leave another skill without what it requires. */
export type BreakingRequest = Request & {
  kind: "disable" | "disable_for" | "uninstall" | "rollback" | "set_manual_only";
};

export const createActions: Action[] = [
  { label: "New skill", shortcut: "n", run: () => newSkillDialog.open() },
  { label: "New bundle", run: () => newBundleDialog.open() },
];

export const listActions: Action[] = [
  {
    label: "Collapse all bundles",
    run: () => library.inventory.bundles.forEach(({ id }) => skillList.collapsed.add(id)),
  },
  { label: "Expand all bundles", run: () => skillList.collapsed.clear() },
  { label: "Show the library's folder", run: showLibraryFolder },
  { label: "Refresh", shortcut: "r", run: () => commands.refresh() },
  { label: "Search skills", shortcut: "f", isHidden: true, run: focusSearch },
];

export function tagActions(): Action[] {
  return [...library.index.tagged.keys()].map((tag) => ({
    label: `Show the tag ${tag}`,
    run: () => skillList.showTag(tag),
  }));
}

export function kindActions(): Action[] {
  const { kinds } = library.index;
  const others = kinds.length > 1 ? kinds.filter((kind) => kind !== skillList.kind) : [];
  const actions: Action[] = others.map((kind) => ({
    label: `Show only ${KINDS[kind].noun}s`,
    run: () => skillList.showKind(kind),
  }));
  if (skillList.kind) actions.push({ label: "Show every kind", run: () => skillList.showKind(null) });
  return actions;
}

export function selectionActions(): Action[] {
  const ids = navigation.screen === "library" ? skillList.selection.filter((id) => library.has(id)) : [];
  const [id] = ids;
  if (id === undefined) return [];
  const name = ids.length === 1 ? id : `${ids.length} selected`;
  const isOn = ids.every((each) => library.isOn(each));
  const items = ids.flatMap((each) => library.item(each) ?? []);
  const isManual = items.every((item) => item.manual_only);
  const actions: (Action | false)[] = [
    { label: `${isOn ? "Disable" : "Enable"} ${name}`, hint: "Space", run: () => flip(ids, !isOn) },
    ids.length === 1 && { label: `Open ${name} in editor`, hint: "Enter", run: () => openInEditor(id) },
    ids.length === 1 && canRename(id) && { label: `Rename ${name}`, hint: "F2", run: () => startRename(id) },
    ids.every((each) => library.index.skills.has(each)) && {
      label: `Move ${name}`,
      run: () => startMove(ids),
    },
    items.every(canBeManual) && {
      label: isManual ? `Let agents start ${name}` : `Make ${name} manual-only`,
      run: () => tryChange({ kind: "set_manual_only", ids, manual: !isManual }),
    },
    ids.every((each) => !library.index.parts.has(each)) && {
      label: `Tag ${name}`,
      run: () => tagDialog.open({ ids }),
    },
    { label: `Export ${name}`, run: () => exportDialog.open({ ids }) },
    { label: `Uninstall ${name}`, hint: "Delete", run: () => uninstall(ids) },
  ];
  return actions.filter((action) => action !== false).map((action) => ({ ...action, needsVerb: true }));
}

export function isBreaking(request: Request): request is BreakingRequest {
  return ["disable", "disable_for", "uninstall", "rollback", "set_manual_only"].includes(request.kind);
}

/** A part's name comes from its bundle's files. */
export function canRename(id: string): boolean {
  return !library.index.parts.has(id);
}

export function startRename(id: string): void {
  moveOrRenameDialog.open({ subject: { kind: "rename", id } });
}

export function startMove(ids: string[]): void {
  moveOrRenameDialog.open({ subject: { kind: "move", ids } });
}

/** Shows who is affected first, if anyone is. */
export async function uninstall(ids: string[]): Promise<void> {
  const request = { kind: "uninstall", ids, reason: null } satisfies Request;
  const impact = (await sendChange(request, "preview").catch(() => null))?.impact;
  if (impact && Object.values(impact).some((affected) => affected.length > 0)) {
    impactDialog.open({ request, impact });
  } else {
    await tryChange(request);
  }
}

export function showLibraryFolder(): void {
  commands.revealPlace({ kind: "plugins" }).catch(toasts.fail);
}

async function focusSearch(): Promise<void> {
  navigation.screen = "library";
  await tick();
  document.querySelector<HTMLInputElement>("#search")?.select();
}
