import { defineDialog } from "../../shared/dialogs.svelte";

export const importDialog = defineDialog(() => import("./ImportDialog.svelte"));
