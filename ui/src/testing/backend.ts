import { mockIPC } from "@tauri-apps/api/mocks";
import type { ChangeMode, Request } from "../api";
import { aReport } from "./fixtures";

type Arguments = Record<string, unknown>;

let received: { command: string; args: Arguments }[] = [];

/**
 * Answers the real bindings in place of Tauri, by the commands' Rust names. An answer is a value, or a function
 * of the arguments. A change succeeds unless the test says otherwise, and any other command fails.
 */
export function fakeBackend(answers: Record<string, unknown>): void {
  const all: Record<string, unknown> = { change: aReport(), cancel_fetch: null, ...answers };
  received = [];
  mockIPC(
    (command, args) => {
      received.push({ command, args: args as Arguments });
      if (!(command in all)) throw new Error(`the test has no answer for ${command}`);
      const answer = all[command];
      return typeof answer === "function" ? answer(args) : answer;
    },
    { shouldMockEvents: true },
  );
}

/** The arguments of each call of a command so far. */
export function callsOf(command: string): Arguments[] {
  return received.filter((call) => call.command === command).map((call) => call.args);
}

export function sentChanges(): (Request & { mode: ChangeMode })[] {
  return callsOf("change").map(({ request, mode }) => ({
    ...(request as Request),
    mode: mode as ChangeMode,
  }));
}
