// JSON that is small as text and large as a tree.
import { expect, test } from "vitest";
import { project, runScript } from "../support/projects.ts";
import { runnerSource } from "../support/runners-api.ts";

/** Posts `template` with `mebibytes` of `item` in place of `@`, and gives how far the process grew. */
const script = (path, template, item, mebibytes, times) => `
import { createHttpRunner } from "runners/http";
import { createOrchestratorHandler } from "runners/orchestrator";
const orchestrator = createOrchestratorHandler({ store: "runs.db" });
const runners = createHttpRunner({ runners: { noop: async () => ({ status: "pass" }) }, maxConcurrency: 1 });
const post = (path, body) =>
  (path === "orchestrator" ? orchestrator : runners)(new Request("http://localhost/api/" + path, { method: "POST", body }));
await post("orchestrator", '{"mode":"local","runners":[{"name":"noop"}]}');
const item = ${JSON.stringify(item)};
const body = Buffer.from(${JSON.stringify(template)}.replace("@", (item + ",").repeat(${mebibytes} * 2 ** 20 / (item.length + 1)) + item));
const before = process.resourceUsage().maxRSS;
const answers = await Promise.all(Array.from({ length: ${times} }, () => post("${path}", body)));
const { runId } = await answers[0].json();
const isActive = async () => /queued|running/.test((await (await orchestrator(new Request("http://localhost/api/orchestrator/" + runId))).json()).state);
while (await isActive()) await new Promise((done) => setTimeout(done, 50));
console.log(JSON.stringify({ status: answers[0].status, grownMiB: (process.resourceUsage().maxRSS - before) / 1024 }));
await orchestrator.close();`;

const local = (input) => `{"mode":"local","runners":[{"name":"noop","input":${input}}]}`;

test.each([
  ["a submission of zeros", "orchestrator", local(`{"list":[@]}`), "0", 8, 1, 200],
  ["a submission of empty objects", "orchestrator", local(`{"list":[@]}`), "{}", 8, 1, 413],
  ["a submission with a fault after its zeros", "orchestrator", `{"runners":[{"input":{"a":[@]}}]}`, "0", 8, 1, 400],
  ["waiting requests of zeros", "runner/execute", `{"runners":["noop"],"input":{"list":[@]}}`, "0", 0.5, 16, 200],
])("%s takes a small multiple of its size", async (_, path, template, item, mebibytes, times, status) => {
  const root = project({ "runners/noop.ts": runnerSource("noop") });
  const measured = JSON.parse(await runScript(root, script(path, template, item, mebibytes, times)));
  expect(measured.status).toBe(status);
  expect(measured.grownMiB).toBeLessThan(35 * mebibytes * times);
});
