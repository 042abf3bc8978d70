import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempFolder } from "./support/folders.ts";
import { compileStrict } from "./support/typecheck.ts";

const ROOT = join(import.meta.dirname, "..");

// Nitro's config keys are typed only where the package is installed beside Nitro, as it is in tests/nitro.
test("every sample in the manual compiles under strict", () => {
  const samples = readdirSync(join(ROOT, "docs"))
    .filter((name) => name.endsWith(".md") && name !== "nitro.md")
    .flatMap((page) => {
      const blocks = [...readFileSync(join(ROOT, `docs/${page}`), "utf8").matchAll(/^```ts\n(.*?)^```/gms)];
      return blocks.map(([, source], at) => [`samples/${page}-${at + 1}.ts`, source]);
    });
  expect(samples).not.toEqual([]);
  const folder = tempFolder({ "package.json": `{ "type": "module" }`, ...Object.fromEntries(samples) });
  symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
  expect(() => compileStrict(join(folder, "samples"))).not.toThrow();
});
