import { toNodeListener } from "runners/http";
import { createOrchestratorHandler } from "runners/orchestrator";
import { expect, onTestFinished, test } from "vitest";
import { client, scriptedRegion } from "../orchestrator/harness.ts";
import { listen } from "../support/runners-api.ts";

const TOKEN = "token-7c1e52";
const MARKUP = `<img src=x onerror="document.title='ran'">&run=../#?`;
const FAILURE = {
  status: "fail",
  errorMessage: MARKUP,
  evidence: { consoleErrors: [`Uncaught ${MARKUP}`], failedRequests: [] },
};

/** An orchestrator with one finished run, in which `checkout` has failed in `us`. */
async function afterOneRun(runId, token) {
  const region = (checkout) =>
    scriptedRegion((response, { body }) => {
      const resultOf = ({ name }) => ({ name, status: "pass", durationMs: 7, ...(name === "checkout" && checkout) });
      response.writeHead(200, { "content-type": "application/json" });
      response.end(JSON.stringify({ results: body.runners.map(resultOf) }));
    });
  const runners = { eu: (await region()).url, us: (await region(FAILURE)).url };
  const handler = createOrchestratorHandler({ runners, token, trustLocal: true, store: ":memory:" });
  onTestFinished(() => handler.close());
  const origin = await listen(toNodeListener(handler));
  const api = client(origin, token);
  const entries = ["eu", "us"].flatMap((region) => ["home", "checkout"].map((name) => ({ name, region })));
  await api.run({ mode: "remote", runId, runners: entries });
  return { api, entries };
}

test.each([
  ["has no token", TOKEN, {}, 401],
  ["has the wrong token", TOKEN, { authorization: "Bearer wrong" }, 401],
  ["comes through a proxy to a server with no token", undefined, { "x-forwarded-for": "203.0.113.9" }, 403],
])("a caller who %s gets neither the report nor the evidence", async (_who, token, headers, status) => {
  const { api } = await afterOneRun("nightly", token);
  expect((await api.send("/nightly/report", { headers })).status).toBe(status);
  for (const path of ["/nightly/report", "/nightly"]) {
    expect(JSON.stringify((await api.send(path)).body)).toContain("Uncaught");
    expect(JSON.stringify((await api.send(path, { headers })).body)).not.toContain("Uncaught");
  }
});

test("no run can take the page's name", async () => {
  const { api, entries } = await afterOneRun("nightly", TOKEN);
  const { status, body } = await api.send("", { body: { mode: "remote", runId: "ui", runners: entries } });
  expect([status, JSON.stringify(body)]).toEqual([400, expect.stringContaining("runId")]);
});
