import { setTimeout as sleep } from "node:timers/promises";
import { AgentNotFoundError, evalsAsJUnit, InvocationCancelledError, ValidationError } from "@agent-runner/core";
import { describe, expect, test, vi } from "vitest";
import { caseOf, echo, evaluate, verdict } from "../support/evals.ts";
import { never, rejection, ScriptedModel, scripted } from "../support/scripted-model.ts";

const has = (value, weight) => ({ type: "contains", value, weight });

describe("scores", () => {
  test.each([
    [[has("a", 3), has("z")], undefined, undefined, 0.75, false],
    [[has("a", 3), has("z")], 0.75, undefined, 0.75, true],
    [[has("a", 3), has("z")], 0.75, 0.8, 0.75, false],
    [[has("a"), has("z", 0)], undefined, undefined, 1, true],
    [[has("z")], undefined, 0, 0, true],
  ])("%j, with the agent's threshold %s and the option %s", async (assertions, own, passThreshold, score, passed) => {
    expect(await caseOf({ input: "a", assertions }, { passThreshold: own }, { passThreshold })).toMatchObject({
      score,
      passed,
    });
  });

  test.each([
    [{ assertions: [{ type: "regex", value: "a" }], expectedOutput: "z" }, "Kind", ["regex"], 1],
    [{ assertions: [], expectedOutput: "z" }, "Kind", ["contains"], 0],
    [{}, "Kind", ["llm-rubric"], 0.9],
    [{}, undefined, ["ran"], 1],
  ])("%j with the rubric %s uses %j", async (fields, rubric, types, score) => {
    const result = await caseOf(
      { input: "a", ...fields },
      { rubric },
      { modelProvider: new ScriptedModel(verdict(0.9)) },
    );
    expect([result.assertions.map((it) => it.type), result.score, result.passed]).toEqual([types, score, score > 0]);
  });

  test("a failed invocation fails its case at any threshold, and the rest run", async () => {
    const invoke = (id, input) => (input === "a" ? Promise.reject(new Error("offline")) : echo(id, input));
    const { testCases, summary } = await evaluate(
      { passThreshold: 0, testCases: [{ input: "a" }, { input: "b" }] },
      { invoke },
    );
    const assertions = [{ type: "error", passed: false, reason: "offline" }];
    expect(testCases[0]).toMatchObject({ output: "", score: 0, passed: false, assertions });
    expect(summary).toEqual({ total: 2, passed: 1, failed: 1, score: 0.5 });
  });

  test("no cases score 1", async () => {
    expect((await evaluate()).summary).toEqual({ total: 0, passed: 0, failed: 0, score: 1 });
  });
});

describe("a run", () => {
  const testCases = [{ input: "one", name: "first", context: "notes" }, { input: "two" }];

  test("runner.eval runs the agent's cases with no session, unless given others", async () => {
    const { runner, requests } = scripted(["Hello"], { agent: { eval: { testCases } } });
    const passing = { output: "Hello", assertions: [expect.objectContaining({ type: "ran" })], passed: true, score: 1 };
    expect(await runner.eval("a")).toEqual({
      agentId: "a",
      timestamp: expect.stringMatching(/^\d{4}-.*Z$/),
      duration: expect.any(Number),
      testCases: [
        { name: "first", input: "one", ...passing },
        { name: "test_2", input: "two", ...passing },
      ],
      summary: { total: 2, passed: 2, failed: 0, score: 1 },
    });
    expect(JSON.stringify(requests[0].messages)).toContain("notes");
    expect(JSON.stringify(requests[1].messages)).not.toMatch(/notes|Hello/);
    expect((await runner.eval("a", { testCases: [{ input: "other" }] })).testCases).toMatchObject([{ input: "other" }]);
    await expect(runner.eval("nobody")).rejects.toThrow(AgentNotFoundError);
  });

  test.each([{}, { signal: new AbortController().signal }])(
    "progress comes before each case, given %o",
    async (given) => {
      const events = [];
      const onProgress = (...args) => events.push(args);
      const invoke = async (...args) => ({ output: String(events.push(args)) });
      await evaluate({ testCases }, { invoke, onProgress, ...given });
      expect(events).toStrictEqual([
        [0, 2, "first"],
        ["a", "one", { extraContext: "notes", ...given }],
        [1, 2, "test_2"],
        ["a", "two", given],
        [2, 2, "done"],
      ]);
    },
  );

  test.each(["before", "invoke", "judge", "plugin"])("aborting at %s rejects", async (stage) => {
    const controller = new AbortController();
    const at = (name, reply) => async () => {
      if (name !== stage) return reply;
      controller.abort();
      return never();
    };
    if (stage === "before") controller.abort();
    const invoke = vi.fn(at("invoke", { output: "x" }));
    const assertions = [
      { type: "llm-rubric", value: "Kind" },
      { type: "custom", value: "mine" },
    ];
    const modelProvider = new ScriptedModel(at("judge", verdict(1)));
    const options = { invoke, modelProvider, customAssertions: { mine: at("plugin") }, signal: controller.signal };
    const error = await rejection(evaluate({ testCases: Array(2).fill({ input: "x", assertions }) }, options));
    expect(error).toBeInstanceOf(InvocationCancelledError);
    expect(invoke).toHaveBeenCalledTimes(stage === "before" ? 0 : 1);
  });

  test.each([undefined, 3])("concurrency %s bounds the cases at a time, and keeps their order", async (concurrency) => {
    const inputs = ["90", "60", "50", "2", "1"];
    let [running, most] = [0, 0];
    async function invoke(_id, output) {
      most = Math.max(most, ++running);
      await vi.waitUntil(() => most >= (concurrency ?? 1));
      await sleep(Number(output));
      running--;
      return { output };
    }
    const result = await evaluate({ testCases: inputs.map((input) => ({ input })) }, { invoke, concurrency });
    expect([most, result.testCases.map((it) => it.output)]).toEqual([concurrency ?? 1, inputs]);
  });

  test("a repeated case passes only if every run does, and shows the run that failed", async () => {
    const { runner, requests } = scripted(["yes", "no", "yes"]);
    const result = await runner.eval("a", {
      repeat: 4,
      testCases: Array(2).fill({ input: "?", expectedOutput: "yes" }),
    });
    expect(result.testCases).toMatchObject([
      { passed: false, passRate: 0.75, score: 0.75, output: "no" },
      { passed: true, passRate: 1, score: 1 },
    ]);
    expect([requests.length, result.summary]).toEqual([8, { total: 2, passed: 1, failed: 1, score: 0.875 }]);
  });

  test.each([
    [{ concurrency: 0 }, "concurrency"],
    [{ repeat: 1.5 }, "repeat"],
    [{ passThreshold: 70 }, "passThreshold"],
    [{ invoke: undefined }, "invoke"],
    [{ testCases: [{}] }, "input"],
    [{ testCases: [{ input: "a", assertions: [has("a", -1)] }] }, "weight"],
  ])("%j is refused by name", async (options, name) => {
    const error = await rejection(evaluate({ testCases }, options));
    expect(error).toBeInstanceOf(ValidationError);
    expect(error.message).toContain(name);
  });
});

test("JUnit has a suite for each agent, and text stays text", async () => {
  const result = await evaluate({
    testCases: [{ input: "ok" }, { name: "<b>&", input: "<b>\u0000", expectedOutput: "tea" }],
  });
  const xml = evalsAsJUnit(result);
  expect(xml).toMatch(/<testsuite name="a" tests="2"[^>]* failures="1"/);
  expect(xml).toMatch(/<testcase name="&lt;b&gt;&amp;"[^>]*>\s*<failure message="contains: [^"]*tea/);
  for (const raw of ["<b>", "\u0000"]) expect(xml).not.toContain(raw);
  expect(evalsAsJUnit([result, { ...result, agentId: "b" }]).match(/(?<=<testsuite name=")\w+/g)).toEqual(["a", "b"]);
  expect(evalsAsJUnit([result, result])).toContain(`<testcase name="&lt;b&gt;&amp; (2)"`);
});
