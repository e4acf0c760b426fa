import { svelte } from "@sveltejs/vite-plugin-svelte";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [svelte()],
  clearScreen: false,
  server: { port: 5173, strictPort: true },
  // The largest chunk is the icon set, which is loaded only if a dashboard names an icon.
  build: { chunkSizeWarningLimit: 700 },
});
