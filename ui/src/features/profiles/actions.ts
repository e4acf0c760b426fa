import type { Action } from "../../shared/action";
import { library } from "../../shared/library.svelte";
import { applyProfileDialog, profilesDialog } from "./dialogs";

export function profileActions(): Action[] {
  return [
    { label: "Profiles", run: () => profilesDialog.open() },
    ...(library.overview?.profiles ?? []).map(({ name }) => ({
      label: `Apply the profile ${name}`,
      hint: "profile",
      run: () => applyProfileDialog.open({ name }),
    })),
  ];
}
