// Walks a flow over MCP, and measures what a model would be sent.
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { withApp } from "./app-process.mjs";
import { startRunner } from "./runner-process.mjs";

/** Gives a function that calls a tool and returns its text. */
async function connect(server) {
  let id = 0;
  async function ask(method, params) {
    server.send({ jsonrpc: "2.0", id: ++id, method, params });
    for (;;) {
      const reply = await server.receive();
      if (reply.id === id) return reply.result;
    }
  }

  const clientInfo = { name: "reading", version: "1" };
  await ask("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
  server.send({ jsonrpc: "2.0", method: "notifications/initialized" });
  return async (name, input) => {
    const { content, isError } = await ask("tools/call", { name, arguments: input });
    const text = content.map((part) => part.text ?? "").join("");
    if (isError) throw new Error(`${name}: ${text}`);
    return text;
  };
}

async function walk(flow, origin, call) {
  let shown = await call("start_recording", { url: origin + flow.start, instruction: flow.instruction, name: "flow" });
  let unseen = 0;
  for (const { op, ...input } of flow.commands) {
    await sleep(flow.pace_ms);
    const name = op !== "wait_until" && input.locator?.options?.name;
    if (name && !shown.toLowerCase().includes(name.toLowerCase())) unseen++;
    shown += await call(op, input);
  }
  return { characters: shown.length, unseen };
}

/** `unseen` counts the steps that name something which no earlier answer held. */
export const measureReading = (flow) =>
  withApp(flow, {}, async (origin) => {
    // The server writes in its working folder, and uploads only from there.
    const folder = mkdtempSync(join(tmpdir(), "reading-"));
    cpSync(flow.app.folder, folder, { recursive: true });
    const server = startRunner(["mcp"], folder);
    try {
      return await walk(flow, origin, await connect(server));
    } finally {
      await server.finish();
      rmSync(folder, { recursive: true });
    }
  });
