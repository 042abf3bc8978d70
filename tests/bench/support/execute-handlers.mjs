// Two Fetch handlers that validate the same request and run the same no-op.
import assert from "node:assert/strict";
import { z } from "zod";

const noop = async () => ({ name: "noop", status: "pass" });
const noopInputSchema = z.object({ label: z.string(), count: z.number().int().default(1) });

export const HANDLERS = {
  async runners() {
    const { createHttpRunner } = await import("runners/http");
    return createHttpRunner({ runners: { noop, noopInputSchema }, trustLocal: true });
  },

  async hono() {
    const { Hono } = await import("hono");
    const Input = z.record(z.string(), z.unknown()).optional();
    const Entry = z.union([z.string(), z.object({ name: z.string(), input: Input })]);
    const Body = z.object({
      runners: z.array(Entry).min(1).max(1000),
      url: z.url({ protocol: /^https?$/ }).optional(),
      input: Input,
      runId: z.string().optional(),
      region: z.string().optional(),
      timeout: z.number().positive().optional(),
      publicOnly: z.boolean().optional(),
    });
    return new Hono().post("/api/runner/execute", async (c) => {
      const body = Body.safeParse(await c.req.json());
      if (!body.success) return c.json({ code: "BAD_REQUEST" }, 400);
      const { runners, input, url, region, runId = crypto.randomUUID() } = body.data;
      if (runners.some((entry) => (entry.name ?? entry) !== "noop")) return c.json({ code: "RUNNER_NOT_FOUND" }, 404);
      const inputs = runners.map((entry) => noopInputSchema.safeParse({ ...input, url, ...entry.input }));
      if (inputs.some(({ success }) => !success)) return c.json({ code: "INPUT_VALIDATION_FAILED" }, 400);
      const results = [];
      for (const { data } of inputs) {
        const start = performance.now();
        results.push({ ...(await noop({ region, runId }, data)), durationMs: Math.round(performance.now() - start) });
      }
      return c.json({ region, runId, results });
    }).fetch;
  },
};

export function post(handler, body) {
  const init = { method: "POST", headers: { "content-type": "application/json" }, body };
  return handler(new Request("http://localhost/api/runner/execute", init));
}

export const noopBody = (label) => JSON.stringify({ runners: [{ name: "noop", input: { label } }] });

/** Sends `count` requests, `inFlight` at a time, and checks that each one passed. */
export async function executeMany(handler, body, count, inFlight = 1) {
  let left = count;
  async function client() {
    while (left-- > 0) {
      const answer = await (await post(handler, body)).json();
      if (answer.results?.[0].status !== "pass") assert.fail(JSON.stringify(answer));
    }
  }
  await Promise.all(Array.from({ length: inFlight }, client));
}
