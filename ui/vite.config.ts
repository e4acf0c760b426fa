import { svelte } from "@sveltejs/vite-plugin-svelte";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [svelte()],
  clearScreen: false,
  server: { port: 5173, strictPort: true },
  build: {
    // The largest chunk is the icon set, which is loaded only if a dashboard names an icon.
    chunkSizeWarningLimit: 700,
    // While a second stylesheet loads, WebKit measures the list's rows as 0 high, and the list then stays blank.
    cssCodeSplit: false,
    rolldownOptions: {
      output: {
        // Two chunks, instead of one for each screen and dialog: what the first paint needs, and everything else.
        codeSplitting: {
          groups: [
            { name: "index", tags: ["$initial"] },
            // The icons stay out of it, or loading the icon set would load this chunk too.
            {
              name: "lazy",
              test: (id) => !/lucide|named-icon/.test(id),
              includeDependenciesRecursively: false,
            },
          ],
        },
      },
    },
  },
});
