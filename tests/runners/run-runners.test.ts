import { setTimeout as sleep } from "node:timers/promises";
import { RunnerConfigError, runRunners } from "runners";
import { describe, expect, test } from "vitest";
import { project, runScript } from "../support/projects.ts";
import { echo, hang, pass } from "../support/runners-api.ts";

const durationMs = expect.toSatisfy((value) => Number.isInteger(value) && value >= 0);
const resultOf = async (runner, options) => (await runRunners({ runners: [runner], ...options })).results[0];

test("runners run one after another, whatever the earlier ones did", async () => {
  const events = [];
  const traced = (name, work) => async () => {
    events.push(`${name} starts`);
    await sleep(5);
    events.push(`${name} ends`);
    return work();
  };
  const { results } = await runRunners({
    runners: [traced("a", () => ({ status: "fail" })), traced("b", () => JSON.parse("{")), traced("c", pass)],
  });
  expect(results.map(({ status }) => status)).toEqual(["fail", "error", "pass"]);
  expect(events).toEqual(["a starts", "a ends", "b starts", "b ends", "c starts", "c ends"]);
});

test("region and runId are echoed and never invented, and there is no input", async () => {
  const ids = { region: "eu-west-1", runId: "nightly" };
  expect(await runRunners({ runners: [echo], ...ids })).toEqual({
    ...ids,
    results: [{ name: "echo", status: "pass", details: ids, durationMs }],
  });
  expect((await resultOf(echo)).details).toEqual({});
  expect(await runRunners({ runners: [] })).toStrictEqual({ results: [] });
});

test.each([
  [{ runners: [pass, "pass"] }, /runners/],
  [{ runners: pass }, /runners/],
  [undefined, /./],
  ...[0, -1, Number.NaN, "100"].map((timeout) => [{ runners: [pass], timeout }, /timeout/]),
])("invalid options reject: %o", async (options, message) => {
  const error = await runRunners(options).catch((error) => error);
  expect(error).toBeInstanceOf(RunnerConfigError);
  expect(error.message).toMatch(message);
});

describe("timeouts", () => {
  test("expiry aborts the signal, ignores a late outcome and goes on", async () => {
    const signals = [];
    const onAbort = ({ signal }) => new Promise((resolve) => signal.addEventListener("abort", resolve));
    const returnsLate = (ctx) => onAbort(ctx).then(pass);
    const rejectsLate = (ctx) => onAbort(ctx).then(() => Promise.reject(new Error("late")));
    const ignoresSignal = (ctx) => signals.push(ctx.signal) && hang();
    const quick = (ctx) => signals.push(ctx.signal.aborted) && pass();
    const { results } = await runRunners({ runners: [returnsLate, rejectsLate, ignoresSignal, quick], timeout: 200 });
    expect(results).toEqual([
      ...["returnsLate", "rejectsLate", "ignoresSignal"].map((name) => ({
        name,
        status: "error",
        errorMessage: `Runner "${name}" exceeded timeout of 200ms`,
        durationMs,
      })),
      { name: "ok", status: "pass", durationMs },
    ]);
    expect([signals[0].aborted, signals[1]]).toEqual([true, false]);
  });

  test("a limit beyond a 32-bit timer does not fire at once", async () => {
    expect(await resultOf(() => sleep(20).then(pass), { timeout: 2 ** 32 })).toMatchObject({ status: "pass" });
  });

  test("the process waits for a timeout, and for nothing afterwards", async () => {
    const stdout = await runScript(
      project(),
      `import { runRunners } from "runners";
      const stuck = await runRunners({ runners: [() => new Promise(() => {})], timeout: 50 });
      const quick = await runRunners({ runners: [async () => ({ status: "pass" })], timeout: 600000 });
      console.log(stuck.results[0].status, quick.results[0].status);`,
    );
    expect(stdout).toBe("error pass\n");
  });
});

describe("results", () => {
  test("known keys are kept, the duration is measured and the returned object is left alone", async () => {
    const kept = { name: "label", status: "fail", details: { when: new Date(0), big: 1n }, errorMessage: "why" };
    const result = await resultOf(() => sleep(30, Object.freeze({ ...kept, durationMs: -5, attempts: 9, other: 1 })));
    expect(result).toStrictEqual({ ...kept, durationMs });
    expect(result.durationMs).toBeGreaterThanOrEqual(25);
  });

  test("a missing or empty name becomes the function's name, or unknown", async () => {
    const unnamed = async () => ({ name: "", status: "pass" });
    const { results } = await runRunners({ runners: [unnamed, async () => ({ status: "pass" })] });
    expect(results).toStrictEqual(["unnamed", "unknown"].map((name) => ({ name, status: "pass", durationMs })));
  });

  test.each([
    [new TypeError("broken"), "broken"],
    [new Error("a", { cause: new Error("b", { cause: "c" }) }), "a: b: c"],
    [new Error("a: b", { cause: new Error("b") }), "a: b"],
    [new Error("a", { cause: new AggregateError([new Error("v6"), new Error("v4")]) }), "a: v6: v4"],
    ["plain text", "plain text"],
    [42, "42"],
    [undefined, "undefined"],
    [null, "null"],
    [Symbol("odd"), "Symbol(odd)"],
    [Object.create(null), expect.any(String)],
  ])("a throw of %o is an error", async (thrown, errorMessage) => {
    const rejects = () => Promise.reject(thrown);
    const throws = () => {
      throw thrown;
    };
    const { results } = await runRunners({ runners: [rejects, throws] });
    const place = thrown instanceof Error && { location: expect.stringMatching(/run-runners\.test\.ts:\d+$/) };
    expect(results).toStrictEqual(
      ["rejects", "throws"].map((name) => ({ name, status: "error", errorMessage, durationMs, ...place })),
    );
  });

  test.each([
    [undefined, /object/],
    [null, /object/],
    ["pass", /object/],
    [{}, /status/],
    [{ status: "passed" }, /status/],
    [{ status: 1n }, /status/],
  ])("a return of %o is an error that says so", async (value, message) => {
    expect(await resultOf(async () => value)).toMatchObject({
      status: "error",
      errorMessage: expect.stringMatching(message),
    });
  });

  test("a result whose getter throws spoils only itself", async () => {
    const trap = Object.defineProperty({}, "status", { enumerable: true, get: () => JSON.parse("{") });
    const { results } = await runRunners({ runners: [async () => trap, pass] });
    expect(results.map(({ status }) => status)).toEqual(["error", "pass"]);
  });
});

test("log writes one JSON line to stdout, and never throws", async () => {
  const stdout = await runScript(
    project(),
    String.raw`import { runRunners } from "runners";
    async function chatty({ log }) {
      const cycle = {};
      cycle.self = cycle;
      log("two\nlines", { count: 2, timestamp: "mine", message: "mine" });
      log("awkward", { cycle, big: 10n });
      log("trap", { get broken() { throw new Error("no"); } });
      log("bare");
      return { status: "pass" };
    }
    await runRunners({ runners: [chatty], runId: "r1", region: "eu" });
    await runRunners({ runners: [chatty] });`,
  );
  const lines = stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  const messages = ["two\nlines", "awkward", "trap", "bare"];
  expect(lines.map(({ message }) => message)).toEqual([...messages, ...messages]);
  expect(Object.entries(lines[0])).toEqual([
    ["timestamp", expect.stringMatching(/^\d{4}-\d\d-\d\dT[\d:.]+Z$/)],
    ["message", "two\nlines"],
    ["runner", "chatty"],
    ["runId", "r1"],
    ["region", "eu"],
    ["count", 2],
  ]);
  expect(Object.keys(lines.at(-1))).toEqual(["timestamp", "message", "runner"]);
});
