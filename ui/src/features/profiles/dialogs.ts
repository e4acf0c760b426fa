import { defineDialog } from "../../shared/dialogs.svelte";

export const profilesDialog = defineDialog(() => import("./ProfilesDialog.svelte"));
export const applyProfileDialog = defineDialog(() => import("./ApplyProfileDialog.svelte"));
