// Changes and breaks the real apps' pages, with the true element known, and judges each replay. See README.md.
import { availableParallelism } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { GROUPS, readApps } from "../apps/support/catalog.mjs";
import { recordingsFolder } from "../apps/support/environment.mjs";
import { FOLDER } from "./cache.mjs";
import { startReport } from "./report.mjs";
import { serveSite } from "./site.mjs";
import { CASES_PER_SUBJECT, subjectSource } from "./subjects.mjs";
import { record, replay } from "./trial.mjs";

const USAGE = `Usage: npm run bench mutations [count] \
[-- --case N --seed N --group ${GROUPS.join("|")} --app NAME --workers N --timeout-ms N --recordings FOLDER]`;
const DEFAULT_COUNT = 5000;
const CASES_PER_BATCH = 500;
const SECOND_TRY_SLOWDOWN = 4;

function readOptions(args) {
  const names = ["case", "seed", "group", "app", "workers", "timeout-ms", "recordings"];
  const options = Object.fromEntries(names.map((name) => [name, { type: "string" }]));
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  return {
    count: Number(positionals[0] ?? DEFAULT_COUNT),
    onlyCase: values.case && Number(values.case),
    seed: Number(values.seed ?? 1),
    // A case that must fail spends most of its time waiting.
    workers: Number(values.workers ?? 3 * availableParallelism()),
    timeoutMs: Number(values["timeout-ms"] ?? 1000),
    recordings: resolve(values.recordings ?? join(recordingsFolder(), "mutations")),
    isWanted: ({ name, group }) => name === (values.app ?? name) && group === (values.group ?? group),
  };
}

/** Yields lists of subjects, which hold `count` cases or a few more between them. */
async function* batchesOf(source, { count, onlyCase, isWanted }) {
  if (onlyCase !== undefined) {
    const subject = await source.subject(Math.floor(onlyCase / CASES_PER_SUBJECT));
    const cases = subject.cases.filter((it) => it.number === onlyCase);
    if (!cases.length) throw new Error(`There is no case ${onlyCase}`);
    return yield [{ ...subject, cases }];
  }
  for (let number = 0, total = 0; total < count; ) {
    const batch = [];
    for (const end = Math.min(count, total + CASES_PER_BATCH); total < end; number++) {
      if (!isWanted(source.appOf(number))) continue;
      const subject = await source.subject(number);
      if (subject.cases.length) batch.push(subject);
      total += subject.cases.length;
    }
    yield batch;
  }
}

async function recordAll(subjects, site, folder) {
  const [waiting, cases] = [[...subjects], []];
  async function work() {
    for (let subject = waiting.shift(); subject; subject = waiting.shift()) {
      const { markdown, problem } = await record(subject, site, folder);
      if (markdown) cases.push(...subject.cases.map((it) => ({ ...it, subject, markdown })));
      else cases.push({ problem: `--case ${subject.cases[0].number}: not recorded; ${subject.pageName}; ${problem}` });
    }
  }
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  return { cases: cases.filter((it) => !it.problem), problems: cases.flatMap((it) => it.problem ?? []) };
}

/** A busy machine can run out so short a limit, so refusals get a second try. A wrong element never does. */
async function judgeAll(cases, site, { workers, timeoutMs }) {
  const isDoubtful = ({ outcome }) => outcome === "refused" || outcome === "not judged";
  const first = await replay(cases, site, { workers, timeoutMs });
  const atLeisure = { workers: availableParallelism(), timeoutMs: timeoutMs * SECOND_TRY_SLOWDOWN };
  const second = await replay(first.filter(isDoubtful), site, atLeisure);
  return [...first.filter((it) => !isDoubtful(it)), ...second];
}

export default async function benchmark(args) {
  const options = readOptions(args);
  const { count, onlyCase, seed, workers, timeoutMs } = options;
  const apps = readApps();
  const isValid = [count, workers, timeoutMs].every((it) => it >= 1) && [seed, onlyCase ?? 0].every(Number.isInteger);
  if (!isValid || !apps.some(options.isWanted)) {
    console.error(USAGE);
    process.exit(1);
  }

  const source = subjectSource(apps, seed);
  const site = await serveSite();
  const report = startReport(join(FOLDER, onlyCase === undefined ? "failures" : "case"));
  let [judged, unrecorded] = [0, 0];
  try {
    for await (const subjects of batchesOf(source, options)) {
      await source.close();
      const { cases, problems } = await recordAll(subjects, site, options.recordings);
      for (const problem of problems) console.log(problem);
      for (const it of await judgeAll(cases, site, options)) report.add(it, { isKept: onlyCase !== undefined });
      site.clear();
      judged += cases.length;
      unrecorded += problems.length;
      console.log(
        `Seed ${seed}: ${judged} cases in ${Math.round(process.uptime())} s, ${unrecorded} steps not recorded`,
      );
    }
  } finally {
    site.close();
    await source.close();
  }
  process.exitCode = report.finish() && !unrecorded ? 0 : 1;
}
