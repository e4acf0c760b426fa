import { type Checked, type CheckRequest, commands, type Finding } from "../api";
import { navigation } from "../state/navigation.svelte";
import { toasts } from "../state/toasts.svelte";

export function openFinding({ root }: Checked, { path, line }: Finding): void {
  commands.openAtLine(root, path, line).catch(toasts.fail);
}

/** For one finding's file, or for all. */
export function offerFix({ fixes }: Checked, check: CheckRequest, finding?: Finding): void {
  navigation.dialog = {
    kind: "fix",
    check,
    fixes: fixes.filter((fix) => !finding || fix.path === finding.path),
  };
}
