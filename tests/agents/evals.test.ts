import { setTimeout as sleep } from "node:timers/promises";
import {
  AgentNotFoundError,
  evalsAsJUnit,
  InvocationCancelledError,
  runEval,
  ValidationError,
} from "@agent-runner/core";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { agent, calling, MODEL, never, rejection, ScriptedModel, scripted, tool } from "../support/scripted-model.ts";

const has = (value, weight) => ({ type: "contains", value, weight });
const verdict = (score, reason = "why") => JSON.stringify({ score, reason });
const failure = (reason) => ({ passed: false, score: 0, reason: expect.stringMatching(reason) });
const echo = async (_id, input) => ({ output: input });
/** Evaluates an agent that repeats its input. */
const evaluate = (config, options) => runEval(agent("a", { eval: config }), { invoke: echo, ...options });
const caseOf = async (testCase, config, options) =>
  (await evaluate({ ...config, testCases: [testCase] }, options)).testCases[0];
const check = async (type, value, input, options) =>
  (await caseOf({ input, assertions: [{ type, value }] }, {}, options)).assertions[0];

describe("assertions", () => {
  const schema = {
    properties: { floor: { $ref: "#/$defs/whole" }, shelf: { anyOf: [{ const: "verse" }, { type: "null" }] } },
    required: ["floor"],
    additionalProperties: false,
    $defs: { whole: { type: "integer" } },
  };

  test.each([
    ["contains", "ÉTÉ", "Un été"],
    ["not-contains", "winter", "Un été"],
    ["regex", "^ORDER \\d+$", "order 12"],
    ["regex", "(?<=#)(?<digit>\\d)\\k<digit>(?!\\d)", "#44"],
    ["json-schema", schema, '{"floor":2,"shelf":null}'],
  ])("%s %j passes %j", async (type, value, output) => {
    expect(await check(type, value, output)).toMatchObject({ type, passed: true, score: 1 });
  });

  test.each([
    ["contains", "a.c", "abc", /a\.c/],
    ["contains", {}, "abc", /string/],
    ["not-contains", "SORRY", "So sorry", /SORRY/],
    ["regex", "^b", "a\nb", /does not match/],
    ["regex", "(", "(", /Invalid regex/],
    ["json-schema", schema, '{"floor":2.5}', /floor/],
    ["json-schema", schema, "{}", /floor/],
    ["json-schema", schema, '{"floor":2,"shelf":"maps"}', /shelf/],
    ["json-schema", schema, '{"floor":2,"attic":1}', /attic/],
    ["json-schema", schema, "second floor", /not valid JSON/],
    ["llm-rubric", "Is kind", "abc", /modelProvider/],
    ["rhymes", "x", "abc", /rhymes/],
    ["tool-called", { name: "find", arguments: {} }, "abc", /arguments/],
  ])("%s %j fails %j", async (type, value, output, reason) => {
    expect(await check(type, value, output)).toMatchObject({ type, ...failure(reason) });
  });

  test("a runaway regex fails alone, and other cases go on meanwhile", async () => {
    const seen = [];
    const regex = (input, value) => ({ input, assertions: [{ type: "regex", value }] });
    const testCases = [regex(`${"a".repeat(60)}!`, "^(a+)+$"), regex("b", "b"), regex("c", "c")];
    const result = await evaluate({ testCases }, { concurrency: 2, onProgress: (at) => seen.push(at) });
    expect(result.testCases[0].assertions).toMatchObject([failure(/timed out after 2 s/)]);
    expect(result.summary).toMatchObject({ passed: 2, failed: 1 });
    expect(seen).toEqual([0, 1, 2, 3]);
  }, 20_000);

  test.each([
    ["find", true],
    ["lend", false],
    [{ name: "find", args: { book: { title: "Emma" } } }, true],
    [{ name: "find", args: { book: { title: "Kim" } } }, false],
    [{ name: "find", times: 2 }, true],
    [{ name: "find", times: 1 }, false],
    [{ name: "find", args: { book: { year: 1815 } }, times: 1 }, true],
    [{ name: "lend", times: 0 }, true],
  ])("tool-called %j is %s, and tool-not-called the opposite", async (value, passed) => {
    const find = tool("find", () => "aisle 4", { input: z.object({ book: z.any() }) });
    const calls = calling(["find", { book: { title: "Emma", year: 1815 } }], ["find", { book: { title: "Ulysses" } }]);
    const { runner } = scripted([calls, "Found"], { tools: [find] });
    const assertions = ["tool-called", "tool-not-called"].map((type) => ({ type, value }));
    const [result] = (await runner.eval("a", { testCases: [{ input: "Go", assertions }] })).testCases;
    expect(result.assertions.map((it) => it.passed)).toEqual([passed, !passed]);
    expect(result.assertions.find((it) => !it.passed).reason).toContain("Ulysses");
  });
});

describe("judges", () => {
  const judged = async (type, reply, config, options) => {
    const modelProvider = new ScriptedModel(reply);
    const testCase = { input: "the question", assertions: [{ type, value: "the standard" }] };
    const invoke = async () => ({ output: "the answer" });
    const { assertions } = await caseOf(testCase, config, { modelProvider, invoke, ...options });
    return { result: assertions[0], request: modelProvider.requests[0] };
  };

  test.each([
    ["llm-rubric", ["the standard", "the question", "the answer"]],
    ["semantic-similar", ["the standard", "the answer"]],
  ])("%s shows its material, and copies a verdict from amid text", async (type, shown) => {
    const { result, request } = await judged(type, `Well {so}: ${verdict(0.8, "a } b")} Done.`);
    expect(result).toEqual({ type, passed: true, score: 0.8, reason: "a } b" });
    for (const text of shown) expect(JSON.stringify(request.messages)).toContain(text);
  });

  test.each([
    [0.7, undefined, true],
    [0.69, undefined, false],
    [0.5, 0.5, true],
    [0.8, 0.9, false],
  ])("%d against the threshold %s passes: %s", async (score, passThreshold, passed) => {
    expect((await judged("llm-rubric", verdict(score), { passThreshold })).result).toMatchObject({ passed, score });
  });

  test.each(["Fine.", verdict(7), verdict(-0.1), verdict("high"), new Error("down")])("%s scores 0", async (reply) => {
    expect((await judged("llm-rubric", reply)).result).toMatchObject(failure(/judge/));
  });

  test.each([
    ["anthropic:big", { provider: "anthropic", name: "big" }],
    ["google/big", { provider: "google", name: "big" }],
    ["gpt-4o", { provider: "openai", name: "gpt-4o" }],
    [undefined, MODEL],
  ])("evalModel %s", async (evalModel, model) => {
    expect((await judged("llm-rubric", verdict(1), { evalModel })).request.model).toMatchObject(model);
  });

  test("with no provider, similarity is the overlap of words", async () => {
    const testCase = { input: "Red green BLUE", assertions: [{ type: "semantic-similar", value: "red blue grey" }] };
    const result = { score: 0.5, reason: expect.stringContaining("Jaccard") };
    expect((await caseOf(testCase)).assertions).toMatchObject([{ ...result, passed: false }]);
    expect((await caseOf(testCase, { passThreshold: 0.5 })).assertions).toMatchObject([{ ...result, passed: true }]);
  });
});

describe("plugins", () => {
  test.each([
    ["mine", "mine"],
    [{ plugin: "mine", most: 3 }, { most: 3 }],
  ])("%j passes the value %j", async (value, given) => {
    const mine = vi.fn(async () => ({ type: "other", passed: true, score: 0.4, reason: "so-so" }));
    const options = { customAssertions: { mine }, invoke: async () => ({ output: "out" }) };
    expect(await check("custom", value, "in", options)).toEqual({
      type: "custom",
      passed: true,
      score: 0.4,
      reason: "so-so",
    });
    expect(mine.mock.calls).toEqual([["out", "in", given]]);
  });

  test.each([
    ["absent", /absent/],
    ["toString", /not found/],
    ["throws", /boom/],
    ["rejects", /boom/],
    ["generous", /0 to 1/],
    ["silent", /passed/],
  ])("%s scores 0", async (name, reason) => {
    const customAssertions = {
      throws() {
        throw new Error("boom");
      },
      rejects: () => Promise.reject(new Error("boom")),
      generous: () => ({ passed: true, score: 2 }),
      silent() {},
    };
    expect(await check("custom", name, "in", { customAssertions })).toMatchObject({
      type: "custom",
      ...failure(reason),
    });
  });

  test("an absent score counts as 1 or 0", async () => {
    const customAssertions = { yes: () => ({ passed: true }), no: () => ({ passed: false }) };
    const assertions = ["yes", "no"].map((value) => ({ type: "custom", value }));
    expect(await caseOf({ input: "x", assertions }, {}, { customAssertions })).toMatchObject({
      passed: false,
      score: 0.5,
    });
  });
});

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
    [{}, undefined, [], 1],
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
    const passing = { output: "Hello", assertions: [], passed: true, score: 1 };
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
});
