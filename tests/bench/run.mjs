// Runs benchmarks by name, or all of them. Usage: npm run bench [name...] [-- --runs N]
// Each `<name>.bench.mjs` in this folder exports a default async function that takes `{ runs }` and prints its figures.
import { readdirSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { parseArgs } from "node:util";

const SUFFIX = ".bench.mjs";
const known = readdirSync(import.meta.dirname)
  .filter((file) => file.endsWith(SUFFIX))
  .map((file) => file.slice(0, -SUFFIX.length))
  .sort();

const { values, positionals } = parseArgs({ allowPositionals: true, options: { runs: { type: "string" } } });
const runs = values.runs === undefined ? undefined : Number(values.runs);
const badRuns = runs !== undefined && !(Number.isInteger(runs) && runs > 0);
if (badRuns || positionals.some((name) => !known.includes(name))) {
  console.error(`Usage: npm run bench [${known.join(" | ")}]... [-- --runs N]`);
  process.exit(1);
}

console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.versions.node}`);
for (const name of positionals.length ? positionals : known) {
  console.log(`\n${name}`);
  const { default: benchmark } = await import(`./${name}${SUFFIX}`);
  await benchmark({ runs });
}
