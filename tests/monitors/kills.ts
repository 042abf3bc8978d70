// Kills orchestrators at random moments while a site flaps and a channel wavers, and then audits the store.
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { orchestrator, scriptedRegion } from "../orchestrator/harness.ts";
import { tempFolder } from "../support/folders.ts";
import { hasPostgres, startPostgres } from "../support/postgres.mjs";
import { project, startNode } from "../support/projects.ts";
import { listen } from "../support/runners-api.ts";
import { monitorOf, YEARLY } from "./harness.ts";

const NAMES = Array.from({ length: 20 }, (_, at) => `m${at}`);
const SERVER = `import { createOrchestratorHandler } from "runners/orchestrator";
  const handler = createOrchestratorHandler(JSON.parse(process.env.OPTIONS));
  await handler.ready();
  console.log("up");`;
const shortly = (ms) => sleep(Math.random() * ms);

async function survive(store, processes, kills) {
  const region = await scriptedRegion(async (response) => {
    await shortly(100);
    const results = [{ name: "buy", status: Math.random() < 0.5 ? "pass" : "fail" }];
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ results }));
  });
  const alerts = new Map();
  const webhook = await listen(async (request, response) => {
    const alert = await text(request).then(JSON.parse, () => undefined);
    const isTaken = alert && Math.random() < 0.9;
    if (isTaken) alerts.set(alert.id, alert);
    await shortly(100);
    response.writeHead(isTaken ? 200 : 500).end();
  });
  const optionsWith = (schedule) => ({
    store,
    runners: { eu: region.url },
    monitors: NAMES.map((name) => ({ name, runner: "buy", regions: ["eu"], retries: 0, ...schedule })),
    alerts: [{ webhook }],
  });

  const [root, env] = [project(), { OPTIONS: JSON.stringify(optionsWith({ every: "1s" })) }];
  async function liveAndDie() {
    for (let life = 0; life < kills / processes; life++) {
      const { child, exited, output } = startNode(root, ["--input-type=module", "-e", SERVER], env);
      // Some die while they start.
      if (life % 5 !== 4) await expect.poll(() => output.stdout, { interval: 20 }).toContain("up");
      await shortly(1500);
      child.kill("SIGKILL");
      expect((await exited).signal, output.stderr).toBe("SIGKILL");
    }
  }
  await Promise.all(Array.from({ length: processes }, liveAndDie));

  const api = await orchestrator(optionsWith(YEARLY));
  const isSettled = async () =>
    (await api.list("source=all&limit=1000")).runs.every(({ summary }) => summary) &&
    (await api.send("/monitors")).body.alerts.waiting === 0;
  await expect.poll(isSettled, { timeout: 120_000, interval: 250 }).toBe(true);
  for (const name of NAMES) await audit(api, name, [...alerts.values()]);
  expect(alerts.size).toBeGreaterThan(kills / 2);
  return { runs: new Set(region.calls.map(({ body }) => body.runId)).size, alerts: alerts.size };
}

async function audit(api, name, alerts) {
  const monitor = monitorOf(api, name);
  const results = (await monitor.get("/results?limit=1000")).results.toReversed();
  // A result is keyed by its tick, so a second run of one would have none.
  expect(results.map(({ runId }) => runId)).toEqual((await api.ids(`monitor=${name}&limit=1000`)).toReversed());

  const judged = results.filter(({ state }) => state !== "error");
  const changes = judged.filter(({ state }, at) => state !== (judged[at - 1]?.state ?? "up"));
  const incidents = (await monitor.get("/incidents?limit=1000")).incidents.toReversed();
  const ends = incidents
    .filter(({ type }) => type === "down")
    .flatMap(({ openedAt, closedAt }) => [openedAt, closedAt]);
  expect(ends.filter(Boolean)).toEqual(changes.map(({ at }) => at));

  // A job that was killed three times is an error, which has a recovery of its own.
  const told = alerts.filter((it) => it.monitor === name && it.type !== "error" && !it.message.includes("unchecked"));
  expect(told.map(({ type }) => type)).toEqual(changes.map(({ state }) => (state === "down" ? "down" : "recovered")));
}

export function testKills(kills, report = () => {}) {
  const promise = `${kills} kills give no tick twice, and lose no incident or alert`;
  const limit = { timeout: 150_000 + kills * 4000 };
  test(`of one process on SQLite, ${promise}`, limit, async () => {
    report(await survive(join(tempFolder(), "runs.db"), 1, kills));
  });
  test.skipIf(!hasPostgres())(`of two processes on Postgres, ${promise}`, limit, async () => {
    const postgres = await startPostgres();
    onTestFinished(() => postgres.destroy());
    report(await survive(await postgres.database(), 2, kills));
  });
}
