import { setTimeout as sleep } from "node:timers/promises";
import type { RunnerConfig, RunRequest, RunStatus, RunSummary } from "runners/orchestrator";

const [origin, url] = process.argv.slice(2);

async function ask<Answer>(path: string, init?: RequestInit): Promise<Answer> {
  return (await fetch(`${origin}/api/orchestrator${path}`, init)).json() as Promise<Answer>;
}

async function run(request: RunRequest): Promise<{ status: RunStatus; results: RunSummary }> {
  const headers = { "content-type": "application/json" };
  const { runId } = await ask<{ runId: string }>("", { method: "POST", headers, body: JSON.stringify(request) });
  for (;;) {
    const status = await ask<RunStatus>(`/${runId}/status`);
    if (status.state !== "queued" && status.state !== "running") return { status, results: await ask(`/${runId}`) };
    await sleep(20);
  }
}

const everywhere: RunnerConfig[] = ["oslo", "lima"].map((region) => ({ name: "echo", region, input: { url } }));
const remote = await run({ runners: everywhere, mode: "remote", concurrency: 2, timeout: 20_000 });
const local = await run({ runners: [{ name: "alive" }], mode: "local", tags: ["smoke"], runId: "smoke-1" });
console.log(JSON.stringify({ remote, local }));
