import { defineDialog } from "../../shared/dialogs.svelte";

export const ejectDialog = defineDialog(() => import("./EjectDialog.svelte"));
