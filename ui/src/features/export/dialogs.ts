import { defineDialog } from "../../shared/dialogs.svelte";

export const exportDialog = defineDialog(() => import("./ExportDialog.svelte"));
