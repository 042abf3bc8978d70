import { join } from "node:path";
import { defineAgent, ValidationError } from "@agent-runner/core";
import { describe, expect, test } from "vitest";
import { z as z4 } from "zod";
import { z as z3 } from "zod3";
import { caseOf } from "../support/evals.ts";
import { project } from "../support/projects.ts";
import { agent, calling, rejection, scripted } from "../support/scripted-model.ts";
import { compileStrict } from "../support/typecheck.ts";

describe.each([
  ["Zod 3", z3],
  ["Zod 4", z4],
])("a %s outputSchema", (_, z) => {
  const title = z.string().refine(async (it) => it !== "?", "is no title");
  const outputSchema = z.object({ title: title.transform((it) => it.toUpperCase()), copies: z.number().default(1) });
  const DESCRIBED = { type: "object", properties: { title: { type: "string" } }, required: ["title"] };

  test("is sent as JSON Schema, and gives the parsed value", async () => {
    const { runner, requests } = scripted(['```json\n{"title":"Emma"}\n```']);
    const defined = defineAgent(agent("a", { outputSchema }));
    expect(JSON.parse(JSON.stringify(defined)).outputSchema).toMatchObject(DESCRIBED);
    runner.registerAgent({ ...defined, id: "copy" });
    const expected = { output: '{"title":"Emma"}', parsed: { title: "EMMA", copies: 1 } };
    expect(await runner.invoke("copy", "hi")).toMatchObject(expected);
    expect(await runner.stream("copy", "hi").result).toMatchObject(expected);
    expect(requests[0].outputSchema.schema).toMatchObject(DESCRIBED);
  });

  test.each([
    ['{"title":7}', /^title: /],
    ['{"title":"?"}', /^title: is no title/],
    ["Emma", /not valid JSON/],
  ])("refuses %s before anything is saved", async (reply, detail) => {
    const { runner } = scripted([reply], { agent: { outputSchema } });
    const error = await rejection(runner.invoke("a", "hi", { sessionId: "s" }));
    expect(error).toBeInstanceOf(ValidationError);
    expect(error.details).toEqual([expect.stringMatching(detail)]);
    expect(await runner.sessions.getMessages("s")).toEqual([]);
  });

  test("of a child agent is not the parent's", async () => {
    const replies = [calling(["invoke_child", { input: "go" }]), '{"title":"Emma"}', "done"];
    const { runner } = scripted(replies, { agent: { tools: [{ type: "agent", agentId: "child" }] } });
    runner.registerAgent(agent("child", { outputSchema }));
    const result = await runner.invoke("a", "hi");
    expect(result.toolCalls[0].output.output).toBe('{"title":"Emma"}');
    expect(result).not.toHaveProperty("parsed");
  });

  test("still validates from a store, and in an assertion", async () => {
    const stored = agent("stored", { outputSchema });
    const { runner } = scripted(["{}"]);
    await runner.agents.putAgent(stored);
    await expect(runner.invoke("stored", "hi")).rejects.toThrow(/does not match.*title/);
    const own = scripted(["{}"], { agentStore: { getAgent: async () => stored } });
    await expect(own.runner.invoke("stored", "hi")).rejects.toThrow(/does not match.*title/);
    const { assertions } = await caseOf({ input: "{}", assertions: [{ type: "json-schema", value: outputSchema }] });
    expect(assertions).toMatchObject([{ passed: false, reason: expect.stringMatching(/title.*required/) }]);
  });
});

test("a JSON Schema gives a parsed value too", async () => {
  const { runner } = scripted(["[1]"], { agent: { outputSchema: { type: "array" } } });
  expect((await runner.invoke("a", "hi")).parsed).toEqual([1]);
});

test("a validator that cannot describe itself is refused", () => {
  const outputSchema = { "~standard": { version: 1, vendor: "own", validate: (value) => ({ value }) } };
  expect(() => defineAgent(agent("a", { outputSchema }))).toThrow(/outputSchema.*cannot be described/);
});

test("the parsed value has the schema's type", () => {
  const program = `import { type AgentDefinition, createRunner, defineAgent, type InvokeResult } from "@agent-runner/core";
    import { z } from "zod";
    import { z as z3 } from "zod3";
    const fields = { id: "a", name: "A", systemPrompt: "Count.", model: { provider: "p", name: "m" } };
    const counter = defineAgent({ ...fields, outputSchema: z.object({ count: z.number() }) });
    const older = defineAgent({ ...fields, outputSchema: z3.object({ word: z3.string() }) });
    const runner = createRunner();
    runner.registerAgent(counter);
    export const plain: AgentDefinition = counter;
    export const count: number = (await runner.invoke(counter.id, "go")).parsed.count;
    export const word: string = (await runner.stream(older.id, "go").result).parsed.word;
    // @ts-expect-error
    export const wrong: string = (await runner.invoke(counter.id, "go")).parsed.count;
    export const untyped: InvokeResult = await runner.invoke("a", "go");`;
  expect(() => compileStrict(join(project({ "src/main.ts": program }), "src"))).not.toThrow();
});
