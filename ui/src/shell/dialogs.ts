import { defineDialog } from "../shared/dialogs.svelte";

export const paletteDialog = defineDialog(() => import("./Palette.svelte"));
