import { type Checked, type CheckRequest, commands, type Finding } from "../../api";
import type { Action } from "../../shared/action";
import { toasts } from "../../shared/toasts.svelte";
import { fixDialog } from "./dialogs";
import { healthPage } from "./page.svelte";

export const healthActions: Action[] = [
  { label: "Trim the agents' lists", run: () => healthPage.show("trim") },
  { label: "Find overlapping skills", run: () => healthPage.show("overlaps") },
];

export function openFinding({ root }: Checked, { path, line }: Finding): void {
  commands.openAtLine(root, path, line).catch(toasts.fail);
}

/** For one finding's file, or for all. */
export function offerFix({ fixes }: Checked, check: CheckRequest, finding?: Finding): void {
  fixDialog.open({ check, fixes: fixes.filter((fix) => !finding || fix.path === finding.path) });
}
