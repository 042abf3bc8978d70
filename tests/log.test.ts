// The log that RUNNER_KIT_LOG turns on.
import { join } from "node:path";
import { expect, test } from "vitest";
import { SECRET, SECRET_ENV } from "./support/checks.ts";
import { answer, KEY, serveModel } from "./support/model-server.ts";
import { project, runJson, startNode } from "./support/projects.ts";
import { runnerSource } from "./support/runners-api.ts";

const checks = () => project({ "src/a.ts": runnerSource("till", `return { name: "till", status: "pass" }`) });

test.each([
  ["", /^$/],
  ["info", /^\S+ +INFO check\{name="till"\}: kit_checks::batch: ended status=Pass duration_ms=\d+\n$/],
  ["warn,kit_checks::discovery=debug", /^\S+ DEBUG kit_checks::discovery: searched for runners files=1 errors=0\n$/],
  ["verbose", /^(warning: RUNNER_KIT_LOG must be like .*\n)+$/],
])("set to %j, it shows on stderr what was asked for", async (setting, expected) => {
  const { results, stderr } = await runJson(checks(), [], { RUNNER_KIT_LOG: setting });
  expect(results).toMatchObject([{ status: "pass" }]);
  expect(stderr).toMatch(expected);
});

test("at its fullest it holds no secret, key, prompt, argument or reply", async () => {
  const calls = [{ id: "c1", name: "mcp__kit__echo", args: { say: "private argument" } }];
  const { baseURL } = await serveModel(answer("openai", { calls }), answer("openai", "private reply"));
  const config = {
    providers: { openai: { baseURL, apiKey: KEY } },
    mcp: { servers: { kit: { command: process.execPath, args: [join(import.meta.dirname, "mcp/tool-server.mjs")] } } },
  };
  const agent = {
    id: `agent-${SECRET}`,
    name: "Agent",
    systemPrompt: "private prompt",
    model: { provider: "openai", name: "gpt-4o" },
    tools: [{ type: "mcp", server: "kit" }],
  };
  const source = `import { createRunner } from "@agent-runner/core";
    import { SqliteStore } from "@agent-runner/store-sqlite";
    const runner = createRunner({ ...${JSON.stringify(config)}, store: new SqliteStore("private.db") });
    runner.registerAgent(${JSON.stringify(agent)});
    await runner.invoke("${agent.id}", "private input", { sessionId: "private session" });
    await runner.shutdown();`;
  const env = { ...SECRET_ENV, RUNNER_KIT_LOG: "trace" };
  const { code, stderr } = await startNode(project(), ["--input-type=module", "-e", source], env).exited;
  expect(code, stderr).toBe(0);
  expect(stderr).toMatch(/invocation\{agent="agent-\*{8}".*called a tool tool="mcp__kit__echo"/);
  expect(stderr).toMatch(/kit_sql::statement: query sql="INSERT/);
  expect(stderr).not.toMatch(new RegExp(`private|${SECRET}|${KEY}`));
  for (const line of stderr.trimEnd().split("\n")) expect(line).toMatch(/ kit_\w+/);
});
