// Records flows, changes their pages and replays them. The pages say which elements were really acted on.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { text } from "node:stream/consumers";
import { BREAKING, HARMLESS, seeded, shuffled } from "./support/healing-changes.mjs";
import { PAGES } from "./support/healing-pages.mjs";
import { controlOf, render } from "./support/healing-tree.mjs";

const RUNNER = join(import.meta.dirname, "../../typescript/st4ck-runner/bin/st4ck-runner.cjs");
const SEED = Number(process.env.SEED ?? 1);
const FLOWS_PER_PAGE = 4;
const OUTCOMES = ["passed unaided", "right heals", "refusals", "wrong elements", "other failures"];

export default async function benchmark() {
  const random = seeded(SEED);
  const folder = mkdtempSync(join(tmpdir(), "healing-bench-"));
  const site = await servePages();
  try {
    const cases = [];
    for (const flow of planFlows(random)) {
      const markdown = await record(flow, site, folder);
      cases.push(...changedPages(flow, random).map((it) => ({ ...it, flow, markdown })));
    }
    await replay(cases, site, folder, ["--workers", "6", "--timeout-ms", "800"]);
    // A busy machine can run out so short a limit, which says nothing about healing. A wrong element is never retried.
    const doubtful = cases.filter(
      (it) => it.outcome === "other failures" || (it.isHarmless && it.outcome === "refusals"),
    );
    if (doubtful.length) await replay(doubtful, site, folder, ["--workers", "4", "--timeout-ms", "3000"]);
    report(cases);
  } finally {
    site.close();
    rmSync(folder, { recursive: true });
  }
}

async function servePages() {
  const pages = new Map();
  const server = createServer(async (request, response) => {
    const page = pages.get(request.url);
    const key = request.method === "POST" && (await text(request));
    // One step can fire several events.
    if (key && page.acts.at(-1) !== key) page.acts.push(key);
    response.writeHead(200, { "content-type": "text/html" }).end(key ? "" : page?.html);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    add(tree) {
      const path = `/${pages.size}`;
      pages.set(path, { url: `http://127.0.0.1:${server.address().port}${path}`, html: render(tree), acts: [] });
      return pages.get(path);
    },
    close: () => server.close().closeAllConnections(),
  };
}

async function runRunner(args, input = []) {
  const child = spawn(process.execPath, [RUNNER, ...args, "--headless"], { stdio: ["pipe", "pipe", "ignore"] });
  child.stdin.end(input.map((it) => `${JSON.stringify(it)}\n`).join(""));
  const [output] = await Promise.all([text(child.stdout), once(child, "close")]);
  return output
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

/** Between them, a page's flows use every locator of every step. */
function planFlows(random) {
  return Object.entries(PAGES).flatMap(([name, { tree, steps }]) => {
    const orders = steps.map((step) => shuffled(step.locators, random));
    return Array.from({ length: FLOWS_PER_PAGE }, (_, turn) => ({
      name: `${name}-${turn}`,
      tree,
      steps: steps.map(({ key, command }, at) => ({ key, command, ...orders[at][turn % orders[at].length] })),
    }));
  });
}

async function record({ name, tree, steps }, site, folder) {
  const [page, file] = [site.add(tree), join(folder, `${name}.md`)];
  const commands = steps.map(({ command, locator, scope }) => ({ ...command, locator, scope }));
  const messages = await runRunner(["record", page.url, "--instruction", name, "--out", file], commands);
  assert.deepEqual(
    page.acts,
    steps.map((it) => it.key),
    JSON.stringify(messages),
  );
  return readFileSync(file, "utf8");
}

/** Each kind of change, aimed at steps drawn by lot: two for a kind that is about one control, else one. */
function changedPages({ tree, steps }, random) {
  return Object.entries({ ...HARMLESS, ...BREAKING }).flatMap(([kind, change]) => {
    const isHarmless = kind in HARMLESS;
    const cases = shuffled(steps, random).flatMap(({ key, locator, scope }) => {
      const page = structuredClone(tree);
      if (change({ page, control: controlOf(page, key), locator, scope, random }) === false) return [];
      const keys = steps.map((it) => it.key);
      const firstGone = keys.findIndex((it) => !controlOf(page, it));
      return { kind, isHarmless, page, allowed: isHarmless ? keys : keys.slice(0, firstGone) };
    });
    return cases.slice(0, /renamed|reordered|wrappers/.test(kind) ? 1 : 2);
  });
}

async function replay(cases, site, folder, flags) {
  const suite = mkdtempSync(join(folder, "suite-"));
  for (const [at, it] of cases.entries()) {
    it.served = site.add(it.page);
    writeFileSync(join(suite, `${at}.md`), it.markdown.replace(/^base_url:.*/m, `base_url: ${it.served.url}`));
  }
  const messages = await runRunner(["run", "--test-file", suite, ...flags]);
  const results = messages.filter((it) => it.type === "replay_complete");
  assert.ok(results.length, JSON.stringify(messages.at(-1)));
  for (const it of cases)
    it.result = results.find(({ file }) => basename(file ?? "0.md") === `${cases.indexOf(it)}.md`);
  for (const it of cases) it.outcome = judge(it);
}

function judge({ served: { acts }, allowed, isHarmless, result }) {
  if (acts.some((key, at) => key !== allowed[at])) return "wrong elements";
  const isComplete = acts.length === allowed.length;
  if (result?.status === "passed") {
    if (!isHarmless || !isComplete) return "wrong elements";
    return result.healed ? "right heals" : "passed unaided";
  }
  const isMissing = result?.blocks[0]?.actions.at(-1)?.error?.class === "element_not_found";
  return isMissing && (isHarmless || isComplete) ? "refusals" : "other failures";
}

function report(cases) {
  const tally = (some) => ({
    changes: some.length,
    ...Object.fromEntries(OUTCOMES.map((outcome) => [outcome, some.filter((it) => it.outcome === outcome).length])),
  });
  const byKind = (changes) =>
    Object.fromEntries(Object.keys(changes).map((kind) => [kind, tally(cases.filter((it) => it.kind === kind))]));
  const [harmless, breaking] = [true, false].map((wanted) => tally(cases.filter((it) => it.isHarmless === wanted)));
  console.table({ ...byKind(HARMLESS), "all harmless": harmless, ...byKind(BREAKING), "all breaking": breaking });

  for (const { kind, flow, outcome, isHarmless, served, result } of cases) {
    if (isHarmless ? OUTCOMES.indexOf(outcome) < 2 : outcome === "refusals") continue;
    const error = result?.blocks[0]?.actions.at(-1)?.error;
    console.log(`${outcome}: ${flow.name}, ${kind}; acted on [${served.acts}]; ${error?.detail ?? result?.status}`);
    if (outcome === "wrong elements") console.log(`before: ${render(flow.tree)}\nafter: ${served.html}`);
  }
  const share = (harmless["passed unaided"] + harmless["right heals"]) / harmless.changes;
  console.log(`Seed ${SEED}: ${cases.length} changes, and ${(share * 100).toFixed(1)}% of the harmless ones passed`);
  assert.equal(harmless["wrong elements"] + breaking["wrong elements"], 0, "a step acted on a wrong element");
  assert.equal(breaking["other failures"], 0, "a breaking change was not put to the test");
  assert.ok(
    cases.length >= 300 && share >= 0.9,
    "at least 90% of the harmless changes must pass, in 300 changes or more",
  );
}
