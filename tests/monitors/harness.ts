// A site that the test can break, regions that check it, and a channel that keeps what it is sent.
import { text } from "node:stream/consumers";
import { scriptedRegion, soon } from "../orchestrator/harness.ts";
import { listen } from "../support/runners-api.ts";

export const YEARLY = { cron: "0 0 1 1 *" };

/** A region whose next results are `region.next`, and then `region.always`. */
export async function fickleRegion() {
  const region = { next: [], always: { status: "pass" } };
  const { url, calls } = await scriptedRegion((response, { body }) => {
    const { refusal, ...result } = region.next.shift() ?? region.always;
    const results = body.runners.map(({ name }) => ({ name, durationMs: 10, ...result }));
    response.writeHead(refusal ?? 200, { "content-type": "application/json" }).end(JSON.stringify({ results }));
  });
  return Object.assign(region, { url, calls });
}

/** Answers with `statuses` in turn, and then with 200. `taken` has the bodies that got a 200. */
export async function channel(statuses = []) {
  const [requests, taken] = [[], []];
  const url = await listen(async (request, response) => {
    const [body, status] = [await text(request), statuses.shift() ?? 200];
    requests.push({ headers: request.headers, body });
    if (status === 200) taken.push(JSON.parse(body));
    response.writeHead(status).end(status === 404 ? `Cannot POST ${request.url}` : "");
  });
  return { url, requests, taken, types: () => taken.map(({ type }) => type) };
}

export function monitorOf(api, name) {
  const path = `/monitors/${encodeURIComponent(name)}`;
  const get = async (end = "") => (await api.send(path + end)).body;
  return {
    get,
    send: (end, options) => api.send(path + end, options),
    /** Runs it now, and gives it as it then stands. */
    async run() {
      const { runId } = (await api.send(`${path}/run`, { method: "POST" })).body;
      await soon(async () => (await get()).lastRunId).toBe(runId);
      return get();
    },
  };
}
