import { join } from "node:path";

export default {
  root: join(import.meta.dirname, "app"),
  logLevel: "warn",
  // Older targets would have `light-dark()` rewritten.
  build: {
    cssTarget: ["chrome123", "firefox128", "safari17.5"],
    outDir: "../dist/app",
    emptyOutDir: true,
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    license: true,
  },
};
