import { commands, type Errand, events, type LibraryEvent, type Served } from "../api";
import { counted, sentence } from "../parts/words";
import { acknowledge, flip } from "./changes";
import { fetching, stageDropped } from "./installs.svelte";
import { library } from "./library.svelte";
import { navigation } from "./navigation.svelte";
import { toasts } from "./toasts.svelte";

declare global {
  interface Window {
    /** The shell has asked for it before this code ran. */
    firstView: Promise<Served>;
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
    events.errandWaiting.listen(() => void inTurn(takeErrand)),
    events.announcement.listen(({ payload }) => void inTurn(() => announce(payload.text, payload.errand))),
  ]);
  await inTurn(fetchView);
  // What was announced before this page could listen is still waiting.
  const isAnnounced = (await takeErrand()) || toasts.shown.length > 0;
  if (!isAnnounced && library.waiting.length > 0) {
    announce(`${counted(library.waiting.length, "change")} to review`, { kind: "activity" });
  }
}

function announce(text: string, errand: Errand): void {
  const event = eventOf(errand);
  toasts.show({
    text,
    tone: "news",
    actions: [{ label: event ? verbFor(event) : "Review", run: () => run(errand) }],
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

function eventOf(errand: Errand): LibraryEvent | undefined {
  return errand.kind === "event"
    ? library.overview?.events.find((event) => event.id === errand.id)
    : undefined;
}

async function takeErrand(): Promise<boolean> {
  const errand = await commands.takeErrand();
  if (errand) run(errand);
  return errand !== null;
}

function run(errand: Errand): void {
  const event = eventOf(errand);
  if (event) openWizard(event);
  else if (errand.kind === "switch") void flip([errand.id], errand.on);
  else if (errand.kind === "failure") toasts.fail(errand.failure);
  else if (errand.kind === "recovered") showRecovery(errand.notices);
  else if (errand.kind === "stage") void stageDropped(errand.sources);
  else if (errand.kind === "import") navigation.dialog = { kind: "import" };
  else if (errand.kind === "approve" || errand.kind === "edit" || errand.kind === "profile")
    navigation.dialog = errand;
  else navigation.screen = errand.kind === "updates" ? "discover" : "activity";
}
