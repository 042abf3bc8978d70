// Walks a flow over MCP, and measures what a model would be sent.
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "../../support/mcp-client.mjs";
import { withApp } from "./app-process.mjs";
import { startRunner } from "./runner-process.mjs";

/** Whether a step names something that the model has not been shown. */
export function isUnseen({ op, locator }, shown) {
  const name = op !== "wait_until" && locator?.options?.name;
  return !!name && !shown.toLowerCase().includes(name.toLowerCase());
}

async function walk(flow, origin, call) {
  let shown = await call("start_recording", { url: origin + flow.start, instruction: flow.instruction, name: "flow" });
  let unseen = 0;
  for (const { op, ...input } of flow.commands) {
    await sleep(flow.pace_ms);
    if (isUnseen({ op, ...input }, shown)) unseen++;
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
