// Bundles the in-page script that the engine embeds.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { build } from "rolldown";

const folder = join(import.meta.dirname, "../core/browser/injected");
const file = join(folder, "dist/injected.js");
const { output } = await build({
  input: join(folder, "index.ts"),
  write: false,
  output: { format: "iife", minify: true },
});

// An untouched file lets cargo skip the rebuild.
mkdirSync(dirname(file), { recursive: true });
if (readFileSync(file, { encoding: "utf8", flag: "a+" }) !== output[0].code) writeFileSync(file, output[0].code);
