import type { Agent } from "../../api";
import type { Action } from "../../shared/action";
import { tryChange } from "../../shared/changes";
import { library } from "../../shared/library.svelte";
import { disconnectDialog } from "./dialogs";

export function connectionActions(): Action[] {
  return (library.overview?.agents ?? [])
    .filter((agent) => agent.path !== null && (agent.detected || agent.connected))
    .map((agent) => ({
      label: `${agent.connected ? "Disconnect" : "Connect"} ${agent.name}`,
      hint: "agent",
      needsVerb: true,
      run: () => toggleAgent(agent),
    }));
}

/** An agent that has skills from us is offered copies of them. */
export function toggleAgent(agent: Agent): void {
  if (agent.connected && agent.mounted > 0) disconnectDialog.open({ agent });
  else void tryChange({ kind: agent.connected ? "disconnect" : "connect", agents: [agent.id] });
}

export function flipForAgent(id: string, agent: string, on: boolean): void {
  void tryChange({ kind: on ? "enable_for" : "disable_for", ids: [id], agent });
}
