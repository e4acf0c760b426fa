import { defineDialog } from "../../shared/dialogs.svelte";

export const tagDialog = defineDialog(() => import("./TagDialog.svelte"));
export const noteDialog = defineDialog(() => import("./NoteDialog.svelte"));
