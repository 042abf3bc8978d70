// A support chat whose refunds wait for approval, in SQLite, for as long as it takes.
// Usage: node examples/chat/server.mjs. MODEL names a real model, such as openai/gpt-5; PORT and CHAT_DB are optional.
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createRunner, defineTool } from "@agent-runner/core";
import { chatMessages, chatResponse } from "@agent-runner/core/chat";
import { SqliteStore } from "@agent-runner/store-sqlite";
import { serve } from "@hono/node-server";
import { Hono } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import { build } from "rolldown";
import { z } from "zod";
import { scriptedModel } from "./scripted-model.mjs";

const { MODEL, PORT = 3000, CHAT_DB = join(import.meta.dirname, "chat.db") } = process.env;

const refund = defineTool({
  name: "refund",
  description: "Pay an order back",
  input: z.object({ order: z.string(), euros: z.number() }),
  needsApproval: ({ euros }) => euros > 20,
  execute({ order, euros }) {
    console.log(`Refunded ${euros} euros on order ${order}`);
    return { order, euros };
  },
});

const runner = createRunner({
  store: new SqliteStore(CHAT_DB),
  tools: [refund],
  modelProvider: MODEL ? undefined : scriptedModel,
});
const [provider, ...name] = (MODEL ?? "scripted/clerk").split("/");
runner.registerAgent({
  id: "support",
  name: "Support",
  systemPrompt: "You help the customers of a shop, and may refund their orders.",
  model: { provider, name: name.join("/") },
  tools: [{ type: "inline", name: "refund" }],
});

/** A real app would take the session from its signed-in user. */
function sessionOf(c) {
  const id = getCookie(c, "chat") ?? randomUUID();
  setCookie(c, "chat", id, { httpOnly: true, sameSite: "Strict" });
  return id;
}

const { output } = await build({
  input: join(import.meta.dirname, "page.jsx"),
  write: false,
  transform: { define: { "process.env.NODE_ENV": '"production"' } },
  logLevel: "silent",
});
const app = new Hono()
  .get("/", (c) => c.html(readFileSync(join(import.meta.dirname, "page.html"), "utf8")))
  .get("/page.js", (c) => c.body(output[0].code, 200, { "content-type": "text/javascript" }))
  .get("/api/chat", async (c) => c.json(await chatMessages(runner, sessionOf(c))))
  .post("/api/chat", async (c) => chatResponse(runner, "support", await c.req.json(), { sessionId: sessionOf(c) }));

serve({ fetch: app.fetch, hostname: "127.0.0.1", port: Number(PORT) }, ({ port }) =>
  console.log(`Chat at http://127.0.0.1:${port}`),
);
