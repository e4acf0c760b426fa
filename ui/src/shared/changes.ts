import {
  type ChangeMode,
  commands,
  type Decision,
  type Operation,
  type Outcome,
  type Report,
  type Request,
} from "../api";
import { library } from "./library.svelte";
import { failureToast, type Toast, toasts } from "./toasts.svelte";
import { listed, sentence } from "./words";

/** A written switch that the view never confirms was flipped back by someone else. */
const CONFIRMATION_MILLISECONDS = 2000;

let queue: Promise<unknown> = Promise.resolve();
/** The last change that was sent, until it has its answer. */
let underWay: { key: string; sent: Promise<Outcome> } | null = null;
let askUser: (decision: Decision, request: Request) => void = () => undefined;

/** The dialogs that ask belong to features, so the shell hands in a way to open them. */
export function onDecision(handler: typeof askUser): void {
  askUser = handler;
}

/** Sends one change after those before it. Null means that the user is being asked first. */
export async function sendChange(request: Request, mode: ChangeMode = "ask"): Promise<Report | null> {
  const outcome = await enqueue(request, mode);
  if (!("decision" in outcome)) return outcome;
  askUser(outcome, request);
  return null;
}

/** A button that is pressed again before its change is done joins that change. Each Ctrl+Z goes further back. */
function enqueue(request: Request, mode: ChangeMode): Promise<Outcome> {
  const key = mode + topicOf(request);
  const isStepBack = request.kind === "undo" && request.operation === null;
  if (underWay?.key === key && mode !== "preview" && !isStepBack) return underWay.sent;
  const sent = queue
    .then(() => commands.change(request, mode))
    .finally(() => {
      if (underWay?.sent === sent) underWay = null;
    });
  underWay = { key, sent };
  queue = sent.catch(() => undefined);
  return sent;
}

/** A second try's toast replaces that of the first. */
function topicOf(request: Request): string {
  return JSON.stringify(request);
}

/** Sends a change and says what it did, with Undo. Throws, for dialogs that show their own errors. */
export async function applyChange(request: Request, mode: ChangeMode = "ask"): Promise<Report | null> {
  const report = await sendChange(request, mode);
  if (report) await showReport(report, request);
  return report;
}

/** Like `applyChange`, but a failure becomes a toast. */
export async function tryChange(request: Request, mode: ChangeMode = "ask"): Promise<Report | null> {
  return applyChange(request, mode).catch((thrown: unknown) => {
    toasts.show({ ...failureToast(thrown), topics: [topicOf(request)] });
    return null;
  });
}

/** Moves switches at once, and back again if the change does not happen. */
export async function flip(ids: string[], on: boolean): Promise<void> {
  const pending = { on, isWritten: false };
  for (const id of ids) library.pendingFlips.set(id, pending);
  const forget = (): void => {
    for (const id of ids) if (library.pendingFlips.get(id) === pending) library.pendingFlips.delete(id);
  };
  const report = await tryChange(on ? { kind: "enable", ids } : { kind: "disable", ids, reason: null });
  pending.isWritten = true;
  setTimeout(forget, report ? CONFIRMATION_MILLISECONDS : 0);
}

export function undo(operation: string | null): void {
  void tryChange({ kind: "undo", operation });
}

export async function showReport(report: Report, request?: Request): Promise<void> {
  const { operation, needs, impact } = report;
  const details = report.notes.map(sentence);
  for (const { name, error } of report.failures.slice(0, 3))
    details.push(`${name} was skipped: ${error.message}.`);
  const actions: Toast["actions"] = [];
  if (needs.length > 0 && request?.kind === "commit") {
    details.push(`It uses ${listed(needs)}, which you can add in its Source tab.`);
  } else if (needs.length > 0) {
    details.push(`It requires ${listed(needs)}, which ${needs.length === 1 ? "is" : "are"} still disabled.`);
    actions.push({
      label: "Enable too",
      run: () => void tryChange({ kind: "enable_with_needs", ids: report.ids }),
    });
  }
  if (request?.kind === "disable" && impact.mentions.length > 0) {
    details.push(`It is mentioned by ${listed(impact.mentions)}.`);
  }
  if (request?.kind === "undo" && impact.required.length > 0) {
    details.push(`It is required by ${listed(impact.required)}.`);
  }
  const isRelevant = (id: string | null): boolean => id !== null && report.ids.includes(id);
  const conflict = report.conflicts.find(
    (one) => one.failed || isRelevant(one.skill) || one.agents.some(isRelevant),
  );
  if (conflict)
    details.push(
      `There is a conflict in ${listed(conflict.agents.map(library.agentName))}: ${conflict.message}.`,
    );
  const touchesAgents = report.changes.some((change) => change.agents.length > 0);
  if (touchesAgents && (await commands.takeRestartHint().catch(() => false))) {
    details.push("An agent that is already running may need a restart to see this change.");
  }
  const topics = [...report.ids, ...(request ? [topicOf(request)] : [])];
  if (operation) {
    const history = request?.kind === "undo" ? await commands.history().catch(() => []) : [];
    actions.push({ label: isUndo(operation, history) ? "Redo" : "Undo", run: () => undo(operation) });
    topics.push(operation, history.find(({ id }) => id === operation)?.undoes ?? operation);
  }
  toasts.show({ text: report.summary, details, actions, topics, isTrue: () => holds(report, request) });
}

/** Whether the library is as a change left it. Someone may have changed it back from outside the window. */
function holds({ ids, needs }: Report, request?: Request): boolean {
  switch (request?.kind) {
    case "enable":
      return ids.every((id) => library.isOn(id)) && needs.every((id) => !isEnabled(id));
    case "disable":
      return ids.every((id) => !library.isOn(id));
    case "uninstall":
      return ids.every((id) => !library.has(id));
    default:
      return ids.every((id) => library.has(id));
  }
}

function isEnabled(id: string): boolean {
  const item = library.item(id);
  return item !== undefined && library.isEnabled(item);
}

/** Undoing an undo is a redo, so the answer alternates along the chain of undone operations. */
function isUndo(id: string, history: Operation[]): boolean {
  const undone = history.find((operation) => operation.id === id)?.undoes;
  return undone
    ? !isUndo(
        undone,
        history.filter((operation) => operation.id !== id),
      )
    : false;
}
