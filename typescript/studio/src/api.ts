import { createRequire } from "node:module";
import type { Runner } from "@agent-runner/core";
import { Hono } from "hono";
import { agentRoutes } from "./agents.js";
import { Approvals } from "./approvals.js";
import { evalRoutes } from "./evals.js";
import { ownOrigin, smallBody } from "./guards.js";
import { bodyOf, checked, DELETED, eventLines, failure, notFound } from "./requests.js";
import * as schemas from "./schemas.js";

const { version } = createRequire(import.meta.url)("../package.json");

/** The JSON API under `/api`, with no pages. */
export function createStudioAPI(runner: Runner): Hono {
  const api = new Hono().use(ownOrigin, smallBody);
  api.get("/health", (c) => c.json({ status: "ok", version }));
  for (const addRoutes of [agentRoutes, chatRoutes, toolRoutes, recordRoutes, evalRoutes]) addRoutes(api, runner);
  api.all("*", (c) => notFound("Route", `${c.req.method} ${c.req.path}`));
  return new Hono().route("/api", api.onError(failure));
}

function chatRoutes(api: Hono, runner: Runner): void {
  const approvals = new Approvals();
  api.post("/agents/:id/invoke", async (c) => {
    const { input, ...options } = await bodyOf(c, schemas.invocation);
    return c.json(await runner.invoke(c.req.param("id"), input, { ...options, signal: c.req.raw.signal }));
  });
  api.post("/agents/:id/stream", async (c) => {
    const { input, askApproval, ...options } = await bodyOf(c, schemas.streamedInvocation);
    const { id } = await runner.getAgent(c.req.param("id"));
    return eventLines(c, async (send, signal) => {
      // A client that did not offer to answer would wait for ever.
      const approveToolCall = askApproval ? approvals.asking(send, signal) : undefined;
      for await (const event of runner.stream(id, input, { ...options, signal, approveToolCall })) await send(event);
    });
  });
  api.post("/approvals/:id", async (c) => {
    const { approved } = await bodyOf(c, schemas.approval);
    approvals.answer(c.req.param("id"), approved);
    return c.json({ approved });
  });
}

function toolRoutes(api: Hono, runner: Runner): void {
  // A server's tools are known only once it is connected.
  for (const path of ["/tools/*", "/mcp/*"]) api.use(path, (_, next) => runner.mcp.connect().then(next));

  api.get("/tools", (c) => c.json(runner.tools.list()));
  api.get("/tools/:name", (c) =>
    c.json(runner.tools.get(c.req.param("name")) ?? notFound("Tool", c.req.param("name"))),
  );
  api.post("/tools/:name/test", async (c) => {
    const { input = {} } = await bodyOf(c, schemas.anyObject);
    const started = performance.now();
    // Asking for a trial run is the person's approval.
    const options = { signal: c.req.raw.signal, approveToolCall: () => true };
    const output = (await runner.tools.execute(c.req.param("name"), input, options)) ?? null;
    return c.json({ output, duration: Math.round(performance.now() - started) });
  });
  api.get("/mcp/servers", (c) => c.json(runner.mcp.status()));
  api.get("/mcp/servers/:name", (c) =>
    c.json(runner.mcp.serverStatus(c.req.param("name")) ?? notFound("MCP server", c.req.param("name"))),
  );
  api.get("/mcp/servers/:name/tools", (c) =>
    c.json(runner.tools.list().filter(({ source }) => source === `mcp:${c.req.param("name")}`)),
  );
}

function recordRoutes(api: Hono, runner: Runner): void {
  api.get("/sessions", async (c) => c.json(await runner.sessions.listSessions(c.req.query("agentId") || undefined)));
  api.get("/sessions/:id", async (c) => {
    const sessionId = c.req.param("id");
    return c.json({ sessionId, messages: await runner.sessions.getMessages(sessionId) });
  });
  api.get("/sessions/:id/conversation", async (c) => c.json(await runner.conversation(c.req.param("id"))));
  api.get("/sessions/:id/cost", async (c) => {
    // With no logs the sum is 0, which says nothing of what the session cost.
    const filter = { sessionId: c.req.param("id") };
    const hasLogs = (await runner.logs.getLogs({ ...filter, limit: 1 })).length > 0;
    return c.json({ cost: hasLogs ? await runner.cost(filter) : undefined });
  });
  api.delete("/sessions/:id", async (c) => {
    await runner.sessions.deleteSession(c.req.param("id"));
    return c.json(DELETED);
  });

  api.get("/context/:id", async (c) => {
    const contextId = c.req.param("id");
    const entries = await runner.context.get(contextId);
    const size = entries.reduce((sum, { content }) => sum + content.length, 0);
    return c.json({ contextId, entries, count: entries.length, size });
  });
  api.post("/context/:id", async (c) => {
    const contextId = c.req.param("id");
    const entry = { ...(await bodyOf(c, schemas.contextEntry)), createdAt: new Date().toISOString() };
    await runner.context.add(contextId, entry);
    return c.json({ contextId, ...entry }, 201);
  });
  api.delete("/context/:id", async (c) => {
    await runner.context.clear(c.req.param("id"));
    return c.json(DELETED);
  });

  api.get("/logs", async (c) => {
    const given = Object.entries(c.req.query()).filter(([, value]) => value);
    return c.json(await runner.logs.getLogs(checked(schemas.logFilter, Object.fromEntries(given))));
  });
  api.get("/logs/:id", async (c) =>
    c.json((await runner.logs.getLog(c.req.param("id"))) ?? notFound("Log", c.req.param("id"))),
  );
}
