// Records flows on the old release of real apps, and judges their replays. See README.md.
import { parseArgs } from "node:util";
import { GROUPS, readApps } from "./support/catalog.mjs";
import { MODES } from "./support/modes.mjs";
import { ensureRecorded } from "./support/record.mjs";

const USAGE = `Usage: npm run bench apps [${Object.keys(MODES).join("|")}] [part of app/flow] \
[-- --group ${GROUPS.join("|")} --rounds N --at-least X --at-most X]`;
const NOTE_CHARACTERS = 200;

function readOptions(args) {
  const text = { type: "string" };
  const options = { group: text, rounds: text, "at-least": text, "at-most": text };
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  const [modeName = "same", filter = ""] = positionals;
  const number = (name) => (name in values ? Number(values[name]) : undefined);
  return {
    mode: MODES[modeName],
    isWanted: ({ id, app }) => id.includes(filter) && app.group === (values.group ?? app.group),
    rounds: number("rounds") ?? 1,
    bounds: { atLeast: number("at-least"), atMost: number("at-most") },
  };
}

async function* resultsOf(flow, mode, rounds) {
  const problem = !mode.needsNoRecording && (await ensureRecorded(flow));
  if (problem) yield { isRight: false, note: `not recorded: ${problem}` };
  else yield* mode.measure(flow, rounds);
}

export default async function benchmark(args) {
  const { mode, isWanted, rounds, bounds } = readOptions(args);
  const flows = readApps().flatMap((app) => app.flows.filter((flow) => isWanted(flow) && !mode?.skips?.(flow)));
  if (!mode || !flows.length || !(rounds >= 1)) {
    console.error(flows.length ? USAGE : `No flow matches.\n${USAGE}`);
    process.exit(1);
  }

  const results = [];
  for (const flow of flows) {
    for await (const result of resultsOf(flow, mode, rounds)) {
      results.push({ ...result, group: flow.app.group });
      const mark = { true: "ok  ", false: "FAIL" }[result.isRight] ?? "    ";
      console.log(`${mark} ${flow.id}: ${result.note.replace(/\s+/g, " ").slice(0, NOTE_CHARACTERS)}`);
    }
  }

  for (const group of GROUPS) {
    const own = results.filter((it) => it.group === group);
    if (own.length) console.log(`${group}: ${mode.summarize(own, bounds).figure}`);
  }
  const { figure, holds } = mode.summarize(results, bounds);
  console.log(`all: ${figure}`);
  process.exitCode = holds ? 0 : 1;
}
