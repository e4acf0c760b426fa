import { svelte } from "@sveltejs/vite-plugin-svelte";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [svelte()],
  clearScreen: false,
  server: { port: 5173, strictPort: true },
  build: {
    // The largest chunk is the icon set, which is loaded only if a dashboard names an icon.
    chunkSizeWarningLimit: 700,
    rolldownOptions: {
      output: {
        // Two chunks, instead of one for each screen and dialog: what the first paint needs, and everything else.
        codeSplitting: {
          groups: [
            { name: "index", tags: ["$initial"] },
            { name: "lazy", test: /[\\/]src[\\/](features|shell)[\\/]/ },
          ],
        },
      },
    },
  },
});
