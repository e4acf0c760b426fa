import { defineDialog } from "../../shared/dialogs.svelte";

export const deleteDialog = defineDialog(() => import("./DeleteDialog.svelte"));
export const laterWorkDialog = defineDialog(() => import("./LaterWorkDialog.svelte"));
