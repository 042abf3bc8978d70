// Runs benchmarks by name, or all of them. Usage: npm run bench [name...] [-- --runs N]
// Each `<name>.bench.mjs` in this folder exports a default async function that takes `{ runs }` and prints its figures.
import { readdirSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { parseArgs } from "node:util";

const SUFFIX = ".bench.mjs";
/** These install real apps, so each runs only when it is named. `<name>/run.mjs` reads the arguments after the name. */
const ON_REQUEST = ["apps", "differential", "mutations"];

const describeMachine = () =>
  console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.versions.node}`);

async function runOnRequest(name, args) {
  describeMachine();
  const { default: benchmark } = await import(`./${name}/run.mjs`);
  await benchmark(args);
}

async function runByName(args) {
  const known = readdirSync(import.meta.dirname)
    .filter((file) => file.endsWith(SUFFIX))
    .map((file) => file.slice(0, -SUFFIX.length))
    .sort();
  const { values, positionals } = parseArgs({ args, allowPositionals: true, options: { runs: { type: "string" } } });
  const runs = values.runs === undefined ? undefined : Number(values.runs);
  const badRuns = runs !== undefined && !(Number.isInteger(runs) && runs > 0);
  if (badRuns || positionals.some((name) => !known.includes(name))) {
    console.error(`Usage: npm run bench [${known.join(" | ")}]... [-- --runs N]`);
    console.error(`       npm run bench ${ON_REQUEST.join(" | ")} [arguments]`);
    process.exit(1);
  }

  describeMachine();
  for (const name of positionals.length ? positionals : known) {
    console.log(`\n${name}`);
    const { default: benchmark } = await import(`./${name}${SUFFIX}`);
    await benchmark({ runs });
  }
}

const args = process.argv.slice(2);
await (ON_REQUEST.includes(args[0]) ? runOnRequest(args[0], args.slice(1)) : runByName(args));
