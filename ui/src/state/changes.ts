import { type Agent, commands, type ChangeMode, type Report, type Request } from "../api";
import { listed, sentence } from "../parts/words";
import { library } from "./library.svelte";
import { navigation } from "./navigation.svelte";
import { type Toast, toasts } from "./toasts.svelte";

/** A written switch that the view never confirms was flipped back by someone else. */
const CONFIRMATION_MILLISECONDS = 2000;

let queue: Promise<unknown> = Promise.resolve();

/** Sends one change after those before it. Null means that the user is being asked first. */
export async function send(request: Request, mode: ChangeMode = "ask"): Promise<Report | null> {
  const sent = queue.then(() => commands.change(request, mode));
  queue = sent.catch(() => undefined);
  const outcome = await sent;
  if (!("decision" in outcome)) return outcome;
  if (
    outcome.decision === "dependents" &&
    (request.kind === "disable" ||
      request.kind === "disable_for" ||
      request.kind === "uninstall" ||
      request.kind === "rollback")
  ) {
    navigation.dialog = { kind: "impact", request, impact: outcome.impact };
  } else if (outcome.decision === "description") {
    navigation.dialog = { kind: "skill_wizard", id: outcome.id };
  }
  return null;
}

/** Sends a change and says what it did, with Undo. Throws, for dialogs that show their own errors. */
export async function submit(request: Request, mode: ChangeMode = "ask"): Promise<Report | null> {
  const report = await send(request, mode);
  if (report) await announce(report, request);
  return report;
}

/** Like `submit`, but a failure becomes a toast. */
export async function perform(request: Request, mode: ChangeMode = "ask"): Promise<Report | null> {
  return submit(request, mode).catch((thrown: unknown) => {
    toasts.fail(thrown);
    return null;
  });
}

/** Moves switches at once, and back again if the change does not happen. */
export async function flip(ids: string[], on: boolean): Promise<void> {
  const pending = { on, isWritten: false };
  for (const id of ids) library.flipped.set(id, pending);
  const forget = (): void => {
    for (const id of ids) if (library.flipped.get(id) === pending) library.flipped.delete(id);
  };
  const report = await perform(on ? { kind: "enable", ids } : { kind: "disable", ids, reason: null });
  pending.isWritten = true;
  setTimeout(forget, report ? CONFIRMATION_MILLISECONDS : 0);
}

export function flipFor(id: string, agent: string, on: boolean): void {
  void perform({ kind: on ? "enable_for" : "disable_for", ids: [id], agent });
}

/** Shows who is affected first, if anyone is. */
export async function uninstall(ids: string[]): Promise<void> {
  const request = { kind: "uninstall", ids, reason: null } satisfies Request;
  const impact = (await send(request, "preview").catch(() => null))?.impact;
  if (impact && Object.values(impact).some((affected) => affected.length > 0)) {
    navigation.dialog = { kind: "impact", request, impact };
  } else {
    await perform(request);
  }
}

/** An agent that has skills from us is offered copies of them. */
export function toggleAgent(agent: Agent): void {
  if (agent.connected && agent.mounted > 0) navigation.dialog = { kind: "disconnect", agent };
  else void perform({ kind: agent.connected ? "disconnect" : "connect", agents: [agent.id] });
}

export function undo(operation: string | null): void {
  void perform({ kind: "undo", operation });
}

export function acknowledge(events: string[]): void {
  if (events.length > 0) send({ kind: "acknowledge", events }).catch(toasts.fail);
}

export function openInEditor(id: string, file: string | null = null): void {
  commands.openInEditor(id, file).catch(toasts.fail);
}

export async function announce(report: Report, request?: Request): Promise<void> {
  const { operation, needs, impact } = report;
  const details = report.notes.map(sentence);
  for (const { name, error } of report.failures.slice(0, 3))
    details.push(`${name} is left out: ${error.message}.`);
  const actions: Toast["actions"] = [];
  if (needs.length > 0) {
    details.push(`It requires ${listed(needs)}, still disabled.`);
    actions.push({
      label: "Enable too",
      run: () => void perform({ kind: "enable_with_needs", ids: report.ids }),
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
  if (conflict) details.push(`Conflict in ${listed(conflict.agents)}: ${conflict.message}.`);
  const touchesAgents = report.changes.some((change) => change.agents.length > 0);
  if (touchesAgents && (await commands.takeRestartHint().catch(() => false))) {
    details.push("An agent that is running may need a restart to notice.");
  }
  if (operation)
    actions.push({
      label: request?.kind === "undo" && !report.summary.startsWith("Redid") ? "Redo" : "Undo",
      run: () => undo(operation),
    });
  toasts.show({ text: report.summary, details, actions });
}
