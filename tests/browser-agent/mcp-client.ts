// The official SDK's client, on a `st4ck-runner mcp` of its own.
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { serveSite } from "../support/site.ts";
import { step } from "../support/steps.ts";
import { SHOP } from "./pilot.ts";

const BIN = join(import.meta.dirname, "../../typescript/st4ck-runner/bin/st4ck-runner.cjs");
export const start = (url, more) => step("start_recording", { url, instruction: "Buy", ...more });
export const FINISH = step("finish_recording");

export async function connect(env = {}, limitMs = 2500) {
  const [cwd, tmp, site] = [tempFolder(), tempFolder(), await serveSite({ "/": SHOP })];
  const client = new Client({ name: "test", version: "1" });
  const args = [BIN, "mcp", "--headless", "--timeout-ms", String(limitMs)];
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, cwd, env: { ...process.env, TMPDIR: tmp, ...env } }),
  );
  onTestFinished(() => client.close());
  const expecting = (isError) => async (call) => {
    const result = await client.callTool({ name: call.primitive, arguments: call.args });
    expect(result.isError ?? false, result.content[0].text).toBe(isError);
    return result.content[0].text.replace(/^Error: /, "");
  };
  return { client, cwd, tmp, site, passes: expecting(false), fails: expecting(true) };
}
