import { defineDialog } from "../../shared/dialogs.svelte";

export const startCountingDialog = defineDialog(() => import("./StartCountingDialog.svelte"));
export const stopCountingDialog = defineDialog(() => import("./StopCountingDialog.svelte"));
