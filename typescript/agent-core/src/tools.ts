// Users' tools, which are JavaScript objects and so stay on this side.
import { fromJson, toJson } from "@runner-kit/internal/json";
import { toJsonSchema } from "@runner-kit/internal/json-schema";
import { type Issue, parse } from "@runner-kit/internal/schema";
import native from "@runner-kit/native";
import type { InlineTool, Request, ToolInfo, ToolOutcome } from "@runner-kit/native/types/agent";
import { defineTool } from "./define.js";
import { argumentJson, call, task } from "./engine.js";
import { ValidationError } from "./errors.js";
import type { ToolContext, ToolDefinition } from "./types.js";

/** The engine keeps the names and the rules, and this side the functions. */
export interface ToolOwner {
  engine: native.AgentRunner;
  tools: Map<string, ToolDefinition>;
}

function describeTool(tool: ToolDefinition): InlineTool {
  const { name, description, input, needsApproval: rule } = defineTool(tool);
  const inputSchema = toJsonSchema(input);
  if (!inputSchema) throw new ValidationError(`The 'input' of tool "${name}" cannot be described as JSON Schema`);
  const approval = typeof rule === "function" ? "byInput" : rule ? "always" : "never";
  return { name, description, inputSchema, approval };
}

export function registerTool({ engine, tools }: ToolOwner, tool: ToolDefinition, spec = describeTool(tool)): void {
  call(() => engine.registerTool(argumentJson(spec, `The schema of tool "${spec.name}"`)));
  tools.set(spec.name.toWellFormed(), tool);
}

export function describeIssue({ path, message }: Issue): string {
  return path.length ? `${path.join(".")}: ${message}` : message;
}

/** `invalid` lists what the schema found wrong, in which case the tool did not run. */
export async function runTool(
  tool: ToolDefinition,
  input: unknown,
  ctx: ToolContext,
): Promise<{ invalid?: string[]; output?: unknown }> {
  const { value, issues } = await parse(tool.input, input);
  if (issues) return { invalid: issues.map(describeIssue) };
  return { output: await tool.execute(value, ctx) };
}

/** Input that the schema refuses is not spared, since it is parsed again before it runs. */
export async function needsApproval(tool: ToolDefinition, input: unknown, ctx: ToolContext): Promise<boolean> {
  const { value, issues } = await parse(tool.input, input);
  return !!issues || typeof tool.needsApproval !== "function" || (await tool.needsApproval(value, ctx)) !== false;
}

export interface RemoteToolDefinition extends Omit<ToolInfo, "source"> {
  execute(input: unknown, ctx: ToolContext): unknown;
}

/** A set of tools for use without a runner. */
export class ToolRegistry {
  readonly #owner: ToolOwner = { engine: new native.AgentRunner(toJson({})), tools: new Map() };

  get size(): number {
    return this.#owner.tools.size;
  }

  register(tool: ToolDefinition): void {
    registerTool(this.#owner, tool);
  }

  /** Its server validates the input. */
  registerMCP(server: string, tool: RemoteToolDefinition): void {
    const { name, description, inputSchema } = tool;
    const input = { "~standard": { version: 1, vendor: "mcp", validate: (value: unknown) => ({ value }) } } as const;
    const definition: ToolDefinition = { name, description, input, execute: (value, ctx) => tool.execute(value, ctx) };
    registerTool(this.#owner, definition, { name, description, inputSchema, approval: "never", server });
  }

  list(): ToolInfo[] {
    return fromJson(this.#owner.engine.tools());
  }

  get(name: string): ToolInfo | undefined {
    return this.list().find((tool) => tool.name === name);
  }

  getDefinition(name: string): ToolDefinition | undefined {
    return this.#owner.tools.get(name);
  }

  has(name: string): boolean {
    return this.#owner.tools.has(name);
  }

  /** The input and the output stay on this side, so they need not be JSON. Nobody is asked for approval. */
  async execute(name: string, input: unknown, ctx: Partial<ToolContext>): Promise<unknown> {
    let output: unknown;
    const answer = async (request: Request): Promise<ToolOutcome | boolean | null> => {
      if (request.ask === "needsApproval")
        return needsApproval(this.getDefinition(name) as ToolDefinition, input, ctx as ToolContext);
      const tool = request.ask === "tool" && this.getDefinition(request.call.name);
      if (!tool) return null;
      const ran = await runTool(tool, input, ctx as ToolContext);
      output = ran.output;
      return ran.invalid ? { invalid: ran.invalid } : { output: "null" };
    };
    await task((tasks) => this.#owner.engine.executeTool(tasks, toJson({}), String(name), toJson(null)), { answer });
    return output;
  }
}
