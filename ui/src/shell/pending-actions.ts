import type { LibraryEvent, PendingAction } from "../api";
import { openWizard, verbFor } from "../features/activity/actions";
import { approveDialog, mergeEditDialog } from "../features/agents/dialogs";
import { importDialog } from "../features/import/dialogs";
import { stageDropped } from "../features/install/actions";
import { applyProfileDialog } from "../features/profiles/dialogs";
import { syncNow } from "../features/remote/actions";
import { versions } from "../features/settings/versions.svelte";
import { flip } from "../shared/changes";
import { subjectOf } from "../shared/library-index";
import { library } from "../shared/library.svelte";
import { navigation } from "../shared/navigation.svelte";
import { toasts } from "../shared/toasts.svelte";
import { sentence } from "../shared/words";

/** Does what the tray, a notification or a dropped file asked the window to do. */
export function runPendingAction(action: PendingAction): unknown {
  switch (action.kind) {
    case "event": {
      const event = eventOf(action);
      return event ? openWizard(event) : (navigation.screen = "activity");
    }
    case "activity":
      return (navigation.screen = "activity");
    case "updates":
      return (navigation.screen = "discover");
    case "new_version":
      versions.look();
      return (navigation.screen = "settings");
    case "sync":
      return syncNow();
    case "switch":
      return flip([action.id], action.on);
    case "stage":
      return stageDropped(action.sources);
    case "import":
      return importDialog.open();
    case "approve":
      return approveDialog.open({ id: action.id });
    case "edit":
      return mergeEditDialog.open({ id: action.id });
    case "profile":
      return applyProfileDialog.open({ name: action.name });
    case "recovered":
      return showRecovery(action.notices);
    case "failure":
      return toasts.fail(action.failure);
    default:
      return action satisfies never;
  }
}

export function showAnnouncement(text: string, action: PendingAction): void {
  const [event, announced] = [eventOf(action), waitingFor(action)];
  toasts.show({
    text,
    tone: "announcement",
    actions: [{ label: event ? verbFor(event) : "Review", run: () => runPendingAction(action) }],
    isTrue: () => announced.length > 0 && announced.every((id) => waitingFor(action).includes(id)),
  });
}

/** The ids of what an announcement leads to, as far as it still waits for the user. */
function waitingFor(action: PendingAction): string[] {
  const only = (id: string, all: string[] = []): string[] => all.filter((other) => other === id);
  const events = library.pendingEvents
    .filter((event) => event.type.endsWith("_removed") || library.has(subjectOf(event)))
    .map(({ id }) => id);
  switch (action.kind) {
    case "event":
      return only(action.id, events);
    case "activity":
      return events;
    case "approve":
      return only(action.id, library.overview?.unapproved);
    case "edit":
      return only(
        action.id,
        library.overview?.edits.map(({ id }) => id),
      );
    case "import":
      return library.overview?.importable ?? [];
    case "updates":
      return library.updatable;
    default:
      return [];
  }
}

function showRecovery([first = "", ...others]: string[]): void {
  toasts.show({
    text: sentence(first),
    details: others.slice(0, 3).map(sentence),
    tone: "announcement",
    actions:
      others.length > 0 ? [{ label: "Activity", run: () => runPendingAction({ kind: "activity" }) }] : [],
  });
}

function eventOf(action: PendingAction): LibraryEvent | undefined {
  return action.kind === "event"
    ? library.overview?.events.find((event) => event.id === action.id)
    : undefined;
}
