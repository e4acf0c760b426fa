import { commands } from "../api";
import { toasts } from "./toasts.svelte";

export function openInEditor(id: string, file: string | null = null): void {
  commands.openInEditor(id, file).catch(toasts.fail);
}

export function openFile(folder: string, file: string, line: number = 1): void {
  commands.openAtLine(folder, file, line).catch(toasts.fail);
}
