import { defineDialog } from "../../shared/dialogs.svelte";

export const impactDialog = defineDialog(() => import("./ImpactDialog.svelte"));
export const newSkillDialog = defineDialog(() => import("./NewSkillDialog.svelte"));
export const newBundleDialog = defineDialog(() => import("./NewBundleDialog.svelte"));
export const moveOrRenameDialog = defineDialog(() => import("./MoveOrRenameDialog.svelte"));
export const migrateDialog = defineDialog(() => import("./MigrateDialog.svelte"));
