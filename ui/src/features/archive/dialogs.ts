import { defineDialog } from "../../shared/dialogs.svelte";

export const deleteDialog = defineDialog(() => import("./DeleteDialog.svelte"));
