import type { ScreenId } from "../shell/registry";

/** Which screen is shown. What is open within a screen is in that feature's own state. */
export const navigation: { screen: ScreenId } = $state({ screen: "library" });
