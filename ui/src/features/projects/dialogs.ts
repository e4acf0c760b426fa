import { defineDialog } from "../../shared/dialogs.svelte";

export const addProjectDialog = defineDialog(() => import("./AddProjectDialog.svelte"));
export const confirmSourcesDialog = defineDialog(() => import("./ConfirmSourcesDialog.svelte"));
export const clearLeftoversDialog = defineDialog(() => import("./ClearLeftoversDialog.svelte"));
export const vendorDialog = defineDialog(() => import("./VendorDialog.svelte"));
export const newAdeptDialog = defineDialog(() => import("./NewAdeptDialog.svelte"));
