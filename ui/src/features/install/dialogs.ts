import { defineDialog } from "../../shared/dialogs.svelte";

export const installDialog = defineDialog(() => import("./InstallDialog.svelte"));
export const selectDialog = defineDialog(() => import("./SelectDialog.svelte"));
export const adoptDialog = defineDialog(() => import("./AdoptDialog.svelte"));
export const stagedFileDialog = defineDialog(() => import("./StagedFileDialog.svelte"));
