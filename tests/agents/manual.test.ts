import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { compileStrict } from "../support/typecheck.ts";

const ROOT = join(import.meta.dirname, "../..");

test("every sample in the agents and models pages compiles under strict", () => {
  const samples = ["agents", "models"].flatMap((page) => {
    const blocks = [...readFileSync(join(ROOT, `docs/${page}.md`), "utf8").matchAll(/^```ts\n(.*?)^```/gms)];
    expect(blocks).not.toEqual([]);
    return blocks.map(([, source], at) => [`samples/${page}-${at + 1}.ts`, source]);
  });
  const folder = tempFolder({ "package.json": `{ "type": "module" }`, ...Object.fromEntries(samples) });
  symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
  expect(() => compileStrict(join(folder, "samples"))).not.toThrow();
});
