import { defineDialog } from "../../shared/dialogs.svelte";

export const fixDialog = defineDialog(() => import("./FixDialog.svelte"));
export const acceptDialog = defineDialog(() => import("./AcceptDialog.svelte"));
