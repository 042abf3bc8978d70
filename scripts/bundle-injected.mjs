// Bundles the in-page scripts that the engine embeds.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "rolldown";

const folder = join(import.meta.dirname, "../core/browser/injected");
mkdirSync(join(folder, "dist"), { recursive: true });

const BUNDLES = {
  "index.ts": "injected.js",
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
  const file = join(folder, "dist", bundle);
  // An untouched file lets cargo skip the rebuild.
  if (readFileSync(file, { encoding: "utf8", flag: "a+" }) !== output[0].code) writeFileSync(file, output[0].code);
}
