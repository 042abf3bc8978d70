// Users' tools, which are JavaScript objects and so stay on this side.
import { toJsonSchema } from "@runner-kit/internal/json-schema";
import { type Issue, parse } from "@runner-kit/internal/schema";
import type { ToolInfo } from "@runner-kit/native/types/agent";
import { defineTool } from "./define.js";
import {
  InvocationCancelledError,
  MaxRecursionDepthError,
  ToolExecutionError,
  ToolNotFoundError,
  ValidationError,
} from "./errors.js";
import type { ToolContext, ToolDefinition } from "./types.js";

export function describeTool(tool: ToolDefinition): ToolInfo {
  const { name, description, input } = defineTool(tool);
  const inputSchema = toJsonSchema(input);
  if (!inputSchema) throw new ValidationError(`The 'input' of tool "${name}" cannot be described as JSON Schema`);
  return { name, description, source: "inline", inputSchema };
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

export interface RemoteToolDefinition extends Omit<ToolInfo, "source"> {
  execute(input: unknown, ctx: ToolContext): unknown;
}

/** A set of tools for use without a runner. */
export class ToolRegistry {
  readonly #tools = new Map<string, { info: ToolInfo; definition: ToolDefinition }>();

  get size(): number {
    return this.#tools.size;
  }

  register(tool: ToolDefinition): void {
    this.#add(describeTool(tool), tool);
  }

  /** Its server validates the input. */
  registerMCP(server: string, tool: RemoteToolDefinition): void {
    const { name, description, inputSchema } = tool;
    const input = { "~standard": { version: 1, vendor: "mcp", validate: (value: unknown) => ({ value }) } } as const;
    const definition: ToolDefinition = { name, description, input, execute: (value, ctx) => tool.execute(value, ctx) };
    this.#add({ name, description, source: `mcp:${server}`, inputSchema }, definition);
  }

  list(): ToolInfo[] {
    return [...this.#tools.values()].map(({ info }) => info);
  }

  get(name: string): ToolInfo | undefined {
    return this.#tools.get(name)?.info;
  }

  getDefinition(name: string): ToolDefinition | undefined {
    return this.#tools.get(name)?.definition;
  }

  has(name: string): boolean {
    return this.#tools.has(name);
  }

  /** A tool that needs approval is refused, since a registry has no one to ask. */
  async execute(name: string, input: unknown, ctx: Partial<ToolContext>): Promise<unknown> {
    const tool = this.getDefinition(name);
    if (!tool) throw new ToolNotFoundError(name);
    if (tool.needsApproval)
      throw new ToolExecutionError(name, new ValidationError("The call needs approval, and there is no one to ask"));
    const { invalid, output } = await runTool(tool, input, ctx as ToolContext).catch((error: unknown) => {
      const endsChain = error instanceof InvocationCancelledError || error instanceof MaxRecursionDepthError;
      throw endsChain ? error : new ToolExecutionError(name, error);
    });
    if (invalid) throw new ValidationError(`Invalid input for tool "${name}": ${invalid.join("; ")}`, invalid);
    return output;
  }

  #add(info: ToolInfo, definition: ToolDefinition): void {
    if (this.has(info.name)) throw new ValidationError(`Tool "${info.name}" is already registered`);
    this.#tools.set(info.name, { info, definition });
  }
}
