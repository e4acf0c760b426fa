import { svelte } from "@sveltejs/vite-plugin-svelte";
import { defineConfig } from "vitest/config";

export default defineConfig({
  plugins: [svelte()],
  // Otherwise Svelte resolves to its server build, which runs no effects.
  resolve: { conditions: ["browser"] },
  // The first-run screen shows the app's icon, which is outside this folder.
  server: { fs: { allow: [".", "../icons"] } },
  test: {
    environment: "happy-dom",
    setupFiles: ["src/testing/setup.ts"],
    server: { deps: { inline: [/@testing-library\/svelte/] } },
    // Loading the component kit takes longer than all the tests, so files share it and `setup.ts` resets the state.
    isolate: false,
    fileParallelism: false,
    testTimeout: 60_000,
  },
});
