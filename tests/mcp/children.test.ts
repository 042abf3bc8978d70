import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { isRunning } from "../support/processes.ts";
import { runScript, startNode } from "../support/projects.ts";
import { manager, runnerUsing, STDIO } from "./support.ts";

const state = (clients) => clients.executeTool("kit", "state", {});

test("a child gets its own env and the basics, not the parent's keys", async () => {
  const script = `import { MCPClientManager } from "@agent-runner/core";
    const clients = new MCPClientManager({ kit: ${JSON.stringify({ ...STDIO, env: { OWN: "given" } })} });
    console.log(JSON.stringify(await clients.executeTool("kit", "state", {})));
    await clients.shutdown();`;
  const secrets = { OPENAI_API_KEY: "parent-secret", DATABASE_URL: "parent-secret" };
  const { env, pid } = JSON.parse(await runScript(import.meta.dirname, script, secrets));
  expect(env).toMatchObject({ OWN: "given", PATH: process.env.PATH });
  expect(Object.values(env)).not.toContain("parent-secret");
  expect(isRunning(pid)).toBe(false);
});

test("a child that dies fails the call under way, and is started again on the next use", async () => {
  const clients = manager({ kit: STDIO });
  const waiting = clients.executeTool("kit", "wait", {}).catch((error) => error);
  await expect.poll(() => state(clients)).toMatchObject({ started: 1 });
  const first = await state(clients);
  process.kill(first.pid, "SIGKILL");
  expect(await waiting).toMatchObject({ code: "MCP_ERROR" });

  const second = await state(clients);
  expect(second.pid).not.toBe(first.pid);
  process.kill(second.pid, "SIGKILL");
  await expect.poll(() => clients.getStatus()).toMatchObject([{ connected: false, error: expect.any(String) }]);
  expect((await state(clients)).pid).not.toBe(second.pid);
});

test("shutdown ends even a child that ignores the end of its input and SIGTERM", async () => {
  const { runner, call } = runnerUsing({ polite: STDIO, stubborn: { ...STDIO, args: [...STDIO.args, "--stubborn"] } });
  const { toolCalls } = await call(["polite", "stubborn"].map((server) => [`mcp__${server}__state`, {}]));
  const running = () => toolCalls.map(({ output }) => output.pid).filter(isRunning);
  onTestFinished(() => running().forEach((pid) => void process.kill(pid, "SIGKILL")));
  expect(running()).toHaveLength(2);
  await runner.shutdown();
  expect(running()).toEqual([]);
});

test("a child that crashes is explained by its stderr, without its keys", async () => {
  const clients = manager({ kit: { ...STDIO, env: { KEY: "child-secret" } } });
  const waiting = clients.executeTool("kit", "wait", {}).catch((error) => error);
  await expect.poll(() => state(clients)).toMatchObject({ started: 1 });
  process.kill((await state(clients)).pid, "SIGUSR2");
  const said = expect.stringContaining("the key [redacted] has expired");
  expect(await waiting).toMatchObject({ code: "MCP_ERROR", message: said });
  expect(clients.getStatus()).toMatchObject([{ error: said }]);
});

test("a child that cannot start is explained by the end of its stderr, all of which is passed on", async () => {
  const crash = `console.error("noise ".repeat(5000)); console.error(["no", "such", "folder"].join("-")); process.exitCode = 1`;
  const folder = tempFolder({ "crash.js": crash });
  const script = `import { MCPClientManager } from "@agent-runner/core";
    const clients = new MCPClientManager({ kit: { command: process.execPath, args: [${JSON.stringify(join(folder, "crash.js"))}] } });
    await clients.initialize();
    console.log(clients.getStatus()[0].error);`;
  const { stdout, stderr } = await startNode(import.meta.dirname, ["--input-type=module", "-e", script]).exited;
  expect(stdout).toMatch(/stderr ends with:.*no-such-folder/s);
  expect(stdout.length).toBeLessThan(5000);
  expect(stderr.match(/noise/g)).toHaveLength(5000);
});
