import { defineDialog } from "../../shared/dialogs.svelte";

export const setRemoteDialog = defineDialog(() => import("./SetRemoteDialog.svelte"));
export const syncQuestionsDialog = defineDialog(() => import("./SyncQuestionsDialog.svelte"));
