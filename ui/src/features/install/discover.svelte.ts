/** What the user has typed in Discover. It is still there after a visit to another screen. */
export const discover: { query: string; newSource: string } = $state({ query: "", newSource: "" });
