import { commands, type PendingAction, events, type LibraryEvent, type ViewUpdate } from "../api";
import { counted, sentence } from "../parts/words";
import { acknowledge, flip } from "./changes";
import { fetching, stageDropped } from "./installs.svelte";
import { library } from "./library.svelte";
import { navigation } from "./navigation.svelte";
import { toasts } from "./toasts.svelte";

declare global {
  interface Window {
    /** The shell has asked for it before this code ran. */
    firstView: Promise<ViewUpdate>;
  }
}

let queue: Promise<unknown> = Promise.resolve();

/** Each view builds on the one before, and news is about the view that came before it. */
function inTurn(work: () => unknown): Promise<unknown> {
  queue = queue.then(work).catch(toasts.fail);
  return queue;
}

async function fetchView(): Promise<void> {
  library.accept(await commands.view(library.view?.revision ?? null));
}

/** Asks again once it listens to the backend, so that nothing falls in between. */
export async function connect(): Promise<void> {
  void inTurn(async () => library.accept(await window.firstView));
  await Promise.all([
    events.viewChanged.listen(() => void inTurn(fetchView)),
    events.filesChanged.listen(() => library.touch()),
    events.fetching.listen(({ payload }) => fetching.accept(payload)),
    events.dragging.listen(({ payload }) => (navigation.isDragging = payload)),
    events.actionPending.listen(() => void inTurn(takePendingAction)),
    events.announcement.listen(({ payload }) => void inTurn(() => announce(payload.text, payload.action))),
  ]);
  await inTurn(fetchView);
  // What was announced before this page could listen is still waiting.
  const isAnnounced = (await takePendingAction()) || toasts.shown.length > 0;
  if (!isAnnounced && library.waiting.length > 0) {
    announce(`${counted(library.waiting.length, "change")} to review`, { kind: "activity" });
  }
}

function announce(text: string, action: PendingAction): void {
  const event = eventOf(action);
  toasts.show({
    text,
    tone: "news",
    actions: [{ label: event ? verbFor(event) : "Review", run: () => run(action) }],
  });
}

function showRecovery([first = "", ...left]: string[]): void {
  toasts.show({
    text: sentence(first),
    details: left.slice(0, 3).map(sentence),
    tone: "news",
    actions: left.length > 0 ? [{ label: "Activity", run: () => run({ kind: "activity" }) }] : [],
  });
}

/** The id of the skill or bundle that an event is about. */
export function subjectOf(event: LibraryEvent): string {
  return event.skill === null ? event.bundle : `${event.bundle}/${event.skill}`;
}

export function verbFor(event: LibraryEvent): string {
  return event.type === "skill_added" && library.index.skills.get(subjectOf(event))?.status === "draft"
    ? "Set up"
    : "Review";
}

export function openWizard(event: LibraryEvent): void {
  const id = subjectOf(event);
  if (event.type === "skill_removed" || event.type === "bundle_removed") {
    navigation.dialog = { kind: "removal_wizard", event };
  } else if (!library.has(id)) {
    toasts.show({ text: `${id} is no longer in the library` });
    acknowledge([event.id]);
  } else if (event.old_id !== null) {
    navigation.reveal(id);
    acknowledge([event.id]);
  } else {
    navigation.dialog =
      event.type === "bundle_added" ? { kind: "bundle_wizard", event } : { kind: "skill_wizard", id };
  }
}

function eventOf(action: PendingAction): LibraryEvent | undefined {
  return action.kind === "event"
    ? library.overview?.events.find((event) => event.id === action.id)
    : undefined;
}

async function takePendingAction(): Promise<boolean> {
  const action = await commands.takePendingAction();
  if (action) run(action);
  return action !== null;
}

function run(action: PendingAction): void {
  const event = eventOf(action);
  if (event) openWizard(event);
  else if (action.kind === "switch") void flip([action.id], action.on);
  else if (action.kind === "failure") toasts.fail(action.failure);
  else if (action.kind === "recovered") showRecovery(action.notices);
  else if (action.kind === "stage") void stageDropped(action.sources);
  else if (action.kind === "import") navigation.dialog = { kind: "import" };
  else if (action.kind === "approve" || action.kind === "edit" || action.kind === "profile")
    navigation.dialog = action;
  else navigation.screen = action.kind === "updates" ? "discover" : "activity";
}
