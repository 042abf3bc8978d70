// The ways to name a model, and how long a model object lives.
import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { createRunner, defineAgent, JsonFileStore, runEval, ValidationError } from "@agent-runner/core";
import { createOpenAI } from "@ai-sdk/openai";
import { expect, test } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { answer, serveModel } from "../support/model-server.ts";
import { agent, inline, scripted, tool } from "../support/scripted-model.ts";

setFlagsFromString("--expose-gc");
const gc = runInNewContext("gc");

/** A `WeakRef` holds its target until the turn ends. */
async function collectGarbage() {
  await sleep(0);
  gc();
}

const gpt = (baseURL, apiKey = "made-up") => createOpenAI({ baseURL, apiKey }).chat("gpt-4o");
const echoKey = (response, request) => answer("openai", request.headers.authorization.slice(7))(response, request);

test("a name is split at its first slash, and comes back as an object", async () => {
  const written = agent("file", { model: "router/meta/llama:3", fallbackModels: ["b/c"] });
  const expected = {
    model: { provider: "router", name: "meta/llama:3" },
    fallbackModels: [{ provider: "b", name: "c" }],
  };
  const store = new JsonFileStore(tempFolder({ "agents/file.json": JSON.stringify(written) }));
  const { runner } = scripted(["Hi"], { store, defaults: { model: "by/default" }, agent: { model: undefined } });
  runner.registerAgent({ ...written, id: "code" });
  const [, ...listed] = await runner.listAgents();
  expect([defineAgent(written), await runner.getAgent("file"), ...listed]).toMatchObject(Array(4).fill(expected));
  const results = [
    runner.invoke("file", "Hi"),
    runner.invoke("a", "Hi"),
    runner.stream("a", "Hi", { model: "x/y" }).result,
  ];
  const models = (await Promise.all(results)).map(({ model }) => model);
  expect(models).toEqual(["router/meta/llama:3", "by/default", "x/y"]);
});

test.each([
  ["gpt-4o", /"openai\/gpt-4o".*"gpt-4o"/],
  ["openai/", /both 'provider' and 'name'/],
  [createOpenAI({ apiKey: "made-up" }), /cannot be a function/],
  [{ specificationVersion: "v1", provider: "p", modelId: "m", doGenerate() {}, doStream() {} }, /specification v1/],
  [createOpenAI({ apiKey: "made-up" }).embedding("small"), /language model/],
])("what is no model is refused: %#", async (model, message) => {
  expect(() => defineAgent(agent("a", { model }))).toThrow(message);
  expect(() => createRunner({ defaults: { model } })).toThrow(ValidationError);
  await expect(scripted(["Hi"]).runner.invoke("a", "Hi", { model })).rejects.toThrow(message);
});

test("objects of one name are not mixed up, and are freed after their calls", async () => {
  const { baseURL } = await serveModel(echoKey);
  const runner = createRunner();
  runner.registerAgent(agent("a"));
  const [keys, references] = [["one", "two", "three", "four"], []];
  async function ask(key, at) {
    const model = gpt(baseURL, key);
    references.push(new WeakRef(model));
    return (await (at % 2 ? runner.stream("a", "Hi", { model }).result : runner.invoke("a", "Hi", { model }))).output;
  }
  expect(await Promise.all(keys.map(ask))).toEqual(keys);
  await expect.poll(() => collectGarbage().then(() => references.filter((it) => it.deref()).length)).toBe(0);
});

test("an object lives while a definition, a runner or a run needs it", async () => {
  const { baseURL } = await serveModel(answer("openai", { calls: [{ id: "c1", name: "replace", args: {} }] }), echoKey);
  async function replace() {
    runner.registerAgent(agent("a", { model: undefined }));
    await collectGarbage();
  }
  const tools = [tool("replace", replace)];
  const runner = createRunner({ tools, defaults: { model: gpt(baseURL, "default") } });
  const waiting = [defineAgent(agent("a", { model: gpt(baseURL, "own"), tools: inline(tools) }))];
  await collectGarbage();
  runner.registerAgent({ ...waiting.pop() });
  await collectGarbage();
  expect((await runner.invoke("a", "Hi")).output).toBe("own");
  expect((await runner.invoke("a", "Hi")).output).toBe("default");
});

test("an object cannot be stored, nor used by a stored agent", async () => {
  const { baseURL, requests } = await serveModel(echoKey);
  const defined = defineAgent(agent("a", { model: gpt(baseURL) }));
  const runner = createRunner({ store: new JsonFileStore(tempFolder({ "agents/a.json": JSON.stringify(defined) })) });
  await expect(runner.agents.putAgent(defined)).rejects.toThrow(/cannot be stored/);
  await expect(runner.invoke("a", "Hi")).rejects.toMatchObject({ code: "PROVIDER_NOT_FOUND" });
  expect(requests).toEqual([]);
});

test("an object judges an eval, with or without a runner", async () => {
  const own = await serveModel(answer("openai", "Hello"));
  const judge = await serveModel(answer("openai", '{"score": 0.9, "reason": "Kind"}'));
  const config = { rubric: "Is it kind?", testCases: [{ input: "Hi" }], evalModel: gpt(judge.baseURL) };
  const defined = defineAgent(agent("a", { model: gpt(own.baseURL), eval: config }));
  const runner = createRunner();
  runner.registerAgent(defined);
  const results = [await runner.eval("a"), await runEval(defined, { invoke: async () => ({ output: "Hello" }) })];
  expect(results.map(({ summary }) => summary.score)).toEqual([0.9, 0.9]);
});
