/** Kept from one skill to the next, so that arrowing down the list compares like with like. */
export const detailTab: { chosen: string | null } = $state({ chosen: null });
