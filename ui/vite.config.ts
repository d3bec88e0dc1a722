import { defineConfig } from "vite";

export default defineConfig({
  build: {
    target: "safari17.5",
    // The content security policy allows no font or script as a data: URL.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
    // All that the first frame needs is one script and one style sheet, since each request delays it.
    rolldownOptions: { output: { codeSplitting: { groups: [{ name: "first-frame", tags: ["$initial"] }] } } },
  },
});
