import type { Failure } from "./bindings";

export * from "./bindings";

/** Whatever a command threw, in the shape of the backend's errors. */
export function asFailure(thrown: unknown): Failure {
  if (typeof thrown === "object" && thrown !== null && "code" in thrown) return thrown as Failure;
  return {
    code: "E004",
    message: String(thrown),
    context: null,
    help: "the log has the details: choose Show logs in Settings",
  };
}
