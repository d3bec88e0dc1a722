import { defineConfig } from "vite";

export default defineConfig({
  build: {
    target: "safari17.5",
    // The content security policy allows no font or script as a data: URL.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
  },
});
