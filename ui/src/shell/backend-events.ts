import { commands, events, type ViewUpdate } from "../api";
import { fetching } from "../features/install/fetching.svelte";
import { library } from "../shared/library.svelte";
import { toasts } from "../shared/toasts.svelte";
import { counted } from "../shared/words";
import { runPendingAction, showAnnouncement } from "./pending-actions";

declare global {
  interface Window {
    /** The backend asks for this in an initialisation script, before this code runs. */
    firstView: Promise<ViewUpdate>;
  }
}

let queue: Promise<unknown> = Promise.resolve();

/** Keeps the order, since each view builds on the last one and an announcement refers to the latest. */
function enqueue(work: () => unknown): Promise<unknown> {
  queue = queue.then(work).catch(toasts.fail);
  return queue;
}

async function fetchView(): Promise<void> {
  library.accept(await commands.view(library.view?.revision ?? null));
}

/** Fetches the view a second time once the listeners are in place, so that no change is missed. */
export async function connectToBackend(onDrag: (isDragging: boolean) => void): Promise<void> {
  void enqueue(async () => library.accept(await window.firstView));
  await Promise.all([
    events.viewChanged.listen(() => void enqueue(fetchView)),
    events.filesChanged.listen(() => library.markChanged()),
    events.fetching.listen(({ payload }) => fetching.accept(payload)),
    events.dragging.listen(({ payload }) => onDrag(payload)),
    events.actionPending.listen(() => void enqueue(takePendingAction)),
    events.announcement.listen(
      ({ payload }) => void enqueue(() => showAnnouncement(payload.text, payload.action)),
    ),
  ]);
  await enqueue(fetchView);
  // What was announced before this page could listen is still waiting.
  const isAnnounced = (await takePendingAction()) || toasts.shown.length > 0;
  if (!isAnnounced && library.pendingEvents.length > 0) {
    showAnnouncement(`You have ${counted(library.pendingEvents.length, "change")} to review`, {
      kind: "activity",
    });
  }
}

async function takePendingAction(): Promise<boolean> {
  const action = await commands.takePendingAction();
  if (action) runPendingAction(action);
  return action !== null;
}
