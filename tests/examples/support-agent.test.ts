import { join } from "node:path";
import { expect, test } from "vitest";
import { agentRunner } from "../agent-cli/command.ts";
import { tempFolder } from "../support/folders.ts";

const CONFIG = join(import.meta.dirname, "../../examples/support-agent/agent-runner.config.mjs");

test("with no key, the support agent passes its evals and remembers a session between runs", async () => {
  const folder = tempFolder();
  const run = (line, input) => agentRunner(folder, [...line.split(" "), "--config", CONFIG], { input });
  expect(await run("eval support")).toEqual({
    code: 0,
    stdout: expect.stringContaining("3/3 passed"),
    stderr: expect.stringContaining("local mock model"),
  });
  expect((await run("playground support --session s", "Where is A200?\n")).stdout).toContain("delivered");
  expect((await run("playground support --session s", "I want to return it\n")).stdout).toContain("R-A200");
});
