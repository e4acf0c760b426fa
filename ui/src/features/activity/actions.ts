import type { LibraryEvent } from "../../api";
import type { Action } from "../../shared/action";
import { sendChange, undo } from "../../shared/changes";
import { subjectOf } from "../../shared/library-index";
import { library } from "../../shared/library.svelte";
import { toasts } from "../../shared/toasts.svelte";
import { skillList } from "../library/list.svelte";
import { bundleWizard, removalWizard, skillWizard } from "./dialogs";

export const undoAction: Action = {
  label: "Undo the last change",
  shortcut: "z",
  yieldsToTextFields: true,
  run: () => undo(null),
};

export function acknowledge(events: string[]): void {
  if (events.length > 0) sendChange({ kind: "acknowledge", events }).catch(toasts.fail);
}

export function verbFor(event: LibraryEvent): string {
  return event.type === "skill_added" && library.index.skills.get(subjectOf(event))?.status === "draft"
    ? "Set up"
    : "Review";
}

export function openWizard(event: LibraryEvent): void {
  const id = subjectOf(event);
  if (event.type === "skill_removed" || event.type === "bundle_removed") {
    removalWizard.open({ event });
  } else if (!library.has(id)) {
    toasts.show({ text: `${id} is no longer in the library` });
    acknowledge([event.id]);
  } else if (event.old_id !== null) {
    skillList.reveal(id);
    acknowledge([event.id]);
  } else if (event.type === "bundle_added") {
    bundleWizard.open({ event });
  } else {
    skillWizard.open({ id });
  }
}
