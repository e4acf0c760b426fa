import { defineDialog } from "../../shared/dialogs.svelte";

export const skillWizard = defineDialog(() => import("./SkillWizard.svelte"));
export const bundleWizard = defineDialog(() => import("./BundleWizard.svelte"));
export const removalWizard = defineDialog(() => import("./RemovalWizard.svelte"));
