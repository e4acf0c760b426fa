type Rest = typeof import("./rest");

/** Everything that the list does not need. It is loaded once that has been painted, or as soon as it is wanted. */
export const later: { rest: Rest | null } = $state({ rest: null });

export async function loadTheRest(): Promise<void> {
  later.rest = await import("./rest");
}
