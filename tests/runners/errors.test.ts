import * as main from "runners";
import { defineConfig } from "runners/config";
import * as errors from "runners/errors";
import { expect, test } from "vitest";
import { project, runScript } from "../support/projects.ts";

const cause = new Error("underneath");
const failures = [{ file: "runners/a.ts", error: cause }];
const mentions = (text) => expect.stringContaining(text);

test.each([
  [
    "RunnerNotFoundError",
    [["a"], ["b"]],
    {
      code: "RUNNER_NOT_FOUND",
      message: "One or more runners not found",
      data: { missingRunners: ["a"], availableRunners: ["b"] },
      missingRunners: ["a"],
      availableRunners: ["b"],
    },
  ],
  [
    "InputValidationError",
    ["check", [{ path: ["url"], message: "Required", code: "invalid_type" }]],
    {
      code: "INPUT_VALIDATION_FAILED",
      message: "Runner input validation failed",
      data: { runnerName: "check", issues: [{ path: ["url"], message: "Required", code: "invalid_type" }] },
    },
  ],
  [
    "ExecutionError",
    ["out of disk"],
    { code: "EXECUTION_FAILED", message: "Runner execution failed", data: { details: "out of disk" } },
  ],
  [
    "RunnerTimeoutError",
    ["slow", 50],
    { runnerName: "slow", timeout: 50, message: 'Runner "slow" exceeded timeout of 50ms' },
  ],
  ["RunnerExecutionError", ["check", cause], { runnerName: "check", cause }],
  ["RunnerConfigError", ["bad field"], { message: mentions("bad field") }],
  ["RunnerDiscoveryError", [failures], { errors: failures, message: mentions("runners/a.ts") }],
  ["NoRunnersFoundError", ["checks/*.ts"], { pattern: "checks/*.ts", message: mentions("checks/*.ts") }],
])("%s", (name, args, fields) => {
  const ErrorClass = Reflect.get(errors, name);
  const error = new ErrorClass(...args);
  for (const [key, value] of Object.entries({ name, ...fields })) expect(error[key], key).toEqual(value);
  expect(error).toBeInstanceOf(errors.RunnerError);
  expect(Reflect.get(main, name)).toBe(ErrorClass);
  expect([ErrorClass.is(error), errors.RunnerError.is(error)]).toEqual([true, true]);
  expect([new errors.RunnerError("other"), cause, null, name].filter((value) => ErrorClass.is(value))).toEqual([]);
});

test("RunnerError is an Error with a cause", () => {
  const error = new errors.RunnerError("outer", { cause });
  expect([error instanceof Error, error.name, error.message, error.cause]).toEqual([
    true,
    "RunnerError",
    "outer",
    cause,
  ]);
});

test("isError wants a name and a message", () => {
  const values = [cause, { name: "A", message: "b" }, { message: "b" }, { name: "A" }, "text", null, undefined];
  expect(values.filter((value) => main.isError(value))).toEqual(values.slice(0, 2));
});

test("defineConfig returns a good configuration", () => {
  const full = { url: "http://127.0.0.1/", region: "eu", timeout: 5, runners: ["a", { name: "b", input: { n: 1 } }] };
  for (const config of [{}, { region: undefined }, full]) expect(defineConfig(config)).toBe(config);
  expect(main.defineConfig).toBe(defineConfig);
});

test.each([
  [{ url: "/relative" }, "url"],
  [{ region: 1 }, "region"],
  [{ timeout: 0 }, "timeout"],
  [{ timeout: "5" }, "timeout"],
  [{ runners: "a" }, "runners"],
  [{ runners: [{ input: {} }] }, "runners"],
  [{ timout: 5 }, "timout"],
  [null, ""],
])("defineConfig refuses %o", (config, field) => {
  expect(() => defineConfig(config)).toThrow(errors.RunnerConfigError);
  expect(() => defineConfig(config)).toThrow(new RegExp(field));
});

test("importing the entry points has no side effects and loads no optional package", async () => {
  const stdout = await runScript(
    project(),
    `import { createRequire } from "node:module";
    const state = () => JSON.stringify([process.eventNames().map(String), process.env, process.sourceMapsEnabled]);
    const before = state();
    for (const entry of ["", "/config", "/errors", "/http", "/playwright"]) await import("runners" + entry);
    const loaded = Object.keys(createRequire(process.cwd() + "/").cache);
    console.log(state() === before, loaded.filter((file) => /node_modules.(playwright|zod|nitro)/.test(file)));`,
  );
  expect(stdout).toBe("true []\n");
});
