// Bundles what the engine embeds: the in-page scripts and the dashboard.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { build } from "rolldown";
import { dashboardPage } from "../typescript/dashboard/build.mjs";

const folder = join(import.meta.dirname, "../core/browser/injected");

/** An untouched file lets cargo skip the rebuild. */
function writeIfChanged(file, text) {
  mkdirSync(dirname(file), { recursive: true });
  if (readFileSync(file, { encoding: "utf8", flag: "a+" }) !== text) writeFileSync(file, text);
}

const BUNDLES = {
  "index.ts": "injected.js",
  "hand.ts": "hand.js",
  "toolbar.ts": "toolbar.js",
  "page-timers.ts": "page-timers.js",
  "page-listeners.ts": "page-listeners.js",
  "page-sockets.ts": "page-sockets.js",
};

for (const [source, bundle] of Object.entries(BUNDLES)) {
  const { output } = await build({
    input: join(folder, source),
    write: false,
    output: { format: "iife", minify: true },
  });
  writeIfChanged(join(folder, "dist", bundle), output[0].code);
}

writeIfChanged(join(import.meta.dirname, "../typescript/dashboard/dist/index.html"), await dashboardPage());
