import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { STDIO, serveHttp } from "../../mcp/support.ts";
import { toolServer } from "../../mcp/tool-server.mjs";
import { hasPostgres, startPostgres } from "../../support/postgres.mjs";
import { linkPackages, startNode } from "../../support/projects.ts";
import { compileStrict } from "../../support/typecheck.ts";
import { serveModel } from "./model.ts";

const OPEN = "Until nine — come in, and mind the step.";
const CARD = "Card 5150.";
const CODES = `AGENT_NOT_FOUND TOOL_NOT_FOUND TOOL_EXECUTION_ERROR MODEL_ERROR PROVIDER_NOT_FOUND INVOCATION_CANCELLED
  MAX_STEPS_EXCEEDED MAX_RECURSION_DEPTH RETRY_EXHAUSTED VALIDATION_ERROR`.split(/\s+/);

const postgres = hasPostgres() ? await startPostgres() : undefined;
afterAll(() => postgres?.destroy());

describe.each([
  ["openai", "gpt-4o", "/v1/chat/completions"],
  ["anthropic", "claude-sonnet-4-20250514", "/v1/messages"],
  ["google", "gemini-2.0-flash", "/v1beta/models/gemini-2.0-flash:"],
])("%s", (VENDOR, MODEL, path) => {
  test.each(["invoke", "stream"])("the programs compile under strict, and run with %s", async (MODE) => {
    const built = linkPackages(compileStrict(join(import.meta.dirname, "programs")));
    const { mock, env } = await serveModel();
    const tools = await serveHttp((transport) => toolServer().connect(transport));
    const places = { TOOLS_URL: tools.url, TOOLS_PROGRAM: STDIO.args[0], DATABASE_URL: await postgres?.database() };
    const { code, stdout, stderr } = await startNode(built, ["main.js"], { ...env, ...places, VENDOR, MODEL, MODE })
      .exited;
    expect(code, stderr).toBe(0);

    const model = `${VENDOR}/${MODEL}`;
    const shown = stdout.trimEnd().split("\n");
    expect(Object.fromEntries(shown.map((line) => JSON.parse(line)))).toMatchObject({
      plain: { output: OPEN, model, toolCalls: [], usage: { totalTokens: 15 }, duration: expect.any(Number) },
      session: CARD,
      streamed: [OPEN, 15, OPEN],
      structured: { shelf: "poetry", floor: 2 },
      templates: Array(8).fill(OPEN),
      tool: {
        output: "Try aisle 4.",
        toolCalls: [{ name: "find_book", input: { title: "Emma" }, output: { place: "aisle 4" } }],
      },
      toolContext: { Emma: "private-card" },
      events: ["tool-input-delta", "start find_book", 'end {"place":"aisle 4"}', "step-complete", "text-delta", "done"],
      chain: { output: "We begin in 1887.", toolCalls: [{ output: { output: "Built in 1887.", toolCalls: 0 } }] },
      context: "The notes say 1887.",
      mcp: { output: "Announced.", toolCalls: [{ output: "far" }, { output: "near" }] },
      mcpServer: { content: [{ type: "text", text: OPEN }] },
      files: CARD,
      sqlite: CARD,
      ...(postgres && { postgres: CARD }),
      split: [CARD, 4, 2],
      settings: { output: "Second time.", model },
      ownProvider: "HUSH",
      evals: { total: 1, passed: 1, failed: 0, score: 1 },
      errors: CODES,
    });

    const requests = mock.getRequests();
    expect(JSON.stringify(requests)).not.toContain("private-card");
    const retried = requests.filter(({ body }) => body.messages.at(-1).content === "Try twice");
    expect(retried.map(({ path, body }) => [path, Boolean(body.stream), body.temperature])).toEqual(
      Array(2).fill([expect.stringContaining(path), MODE === "stream", 0.25]),
    );
  });
});
