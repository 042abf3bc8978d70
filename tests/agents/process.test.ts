import { AsyncLocalStorage } from "node:async_hooks";
import { execFile } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { answer, json, run, serveModel, wired } from "../support/model-server.ts";
import { calling, scripted, tool } from "../support/scripted-model.ts";

const storage = new AsyncLocalStorage();
const whoAmI = tool("who", async (_, ctx) => {
  await sleep(1);
  return `${ctx.owner}/${storage.getStore()}`;
});
const echoingResult = (call) => (request) => {
  const { role, content } = request.messages.at(-1);
  return role === "tool" ? content : call;
};

test.each([
  ["a user's provider", () => scripted([echoingResult(calling("who"))], { tools: [whoAmI] })],
  [
    "the built-in provider",
    () => wired("local", [answer("local", echoingResult({ calls: calling("who").toolCalls }))], { tools: [whoAmI] }),
  ],
])("1,000 runs at once on %s each keep their toolContext and AsyncLocalStorage", async (_, make) => {
  const { runner } = await make();
  const owners = [...Array(1000).keys()];
  const start = (owner) => run(runner, owner % 2 ? "stream" : "invoke", "hi", { toolContext: { owner } });
  const results = await Promise.all(owners.map((owner) => storage.run(owner, start, owner)));
  expect(results.map(({ output }) => output)).toEqual(owners.map((owner) => `${owner}/${owner}`));
  expect(new Set((await runner.logs.getLogs()).map(({ id }) => id)).size).toBe(1000);
});

test("AsyncLocalStorage reaches providers, approvals and stores", async () => {
  const seen = [];
  const noting = (value) => () => seen.push(storage.getStore()) && value;
  const config = { tools: [tool("t", noting(1), { needsApproval: true })], logStore: { log: noting() } };
  const { runner } = scripted([noting(calling("t")), noting("ok")], config);
  await storage.run("mine", () => runner.invoke("a", "hi", { approveToolCall: noting(true) }));
  expect(seen).toEqual(Array(5).fill("mine"));
});

test("a script lives through a retry and exits by itself, with no shutdown", async () => {
  const { baseURL } = await serveModel(json({}, 503), answer("local", "hello"), answer("local", "again"), () => {});
  const script = `
    import { createRunner } from "@agent-runner/core";
    const runner = createRunner({ providers: { local: { baseURL: process.argv[1] } }, retry: { initialDelayMs: 50 } });
    runner.registerAgent({ id: "a", name: "A", systemPrompt: "Hi", model: { provider: "local", name: "m" } });
    console.log((await runner.invoke("a", "hi")).output);
    console.log((await runner.stream("a", "hi").result).output);
    await runner.invoke("a", "hi", { signal: AbortSignal.timeout(50) }).catch(({ code }) => console.log(code));`;
  const args = ["--input-type=module", "--eval", script, baseURL];
  const printed = await promisify(execFile)(process.execPath, args, { cwd: import.meta.dirname, timeout: 30_000 });
  expect(printed).toEqual({ stdout: "hello\nagain\nINVOCATION_CANCELLED\n", stderr: "" });
});
