import { defineDialog } from "../../shared/dialogs.svelte";

export const fixDialog = defineDialog(() => import("./FixDialog.svelte"));
