// Recording and replay as tools: for `@agent-runner/core`, and over MCP.
import { fromJson, toJson } from "@runner-kit/internal/json";
import { StdioTransport, TransportLink } from "@runner-kit/internal/mcp";
import type { StandardSchemaV1 } from "@runner-kit/internal/schema";
import { runTask } from "@runner-kit/internal/task";
import { SIGNAL_STATUSES } from "@runner-kit/internal/terminal";
import { asToolContent, type ContentItem } from "@runner-kit/internal/tool-content";
import native from "@runner-kit/native";
import type { RecordOptions } from "@runner-kit/native/types/replay";

export type BrowserToolOptions = Omit<
  RecordOptions,
  "url" | "instruction" | "out" | "name" | "inlineSecrets" | "session" | "evidence"
>;

interface BrowserTool {
  name: string;
  description: string;
  input: StandardSchemaV1;
  /** Gives a text, or for `screenshot` MCP content. An abort rejects at once. A step that has begun runs to its end, and the next call waits for it. */
  execute(input: unknown, ctx?: { signal?: AbortSignal }): Promise<string | ContentItem[]>;
}

export interface BrowserTools {
  /** For `createRunner({ tools })`. */
  tools: BrowserTool[];
  /** For an agent's `tools`. */
  references: { type: "inline"; name: string }[];
  /** Discards a recording that is still open, and ends its browser. */
  close(): Promise<void>;
}

function outputOf(items: ContentItem[]): string | ContentItem[] {
  const [first] = items;
  return first?.type === "text" && items.length === 1 ? first.text : asToolContent(items);
}

/** One browser, so one agent at a time. Headless unless told otherwise. */
export function browserTools(options: BrowserToolOptions = {}): BrowserTools {
  const engine = new native.BrowserTools(toJson({ headless: true, ...options }));
  const specs = fromJson(engine.specs());
  const tools = specs.map(({ name, description, parameters }) => {
    // The engine checks the arguments.
    const validate = (value: unknown): { value: unknown } => ({ value });
    const standard = { version: 1, vendor: "st4ck-runner", validate, jsonSchema: { input: () => parameters } } as const;
    const execute: BrowserTool["execute"] = (input, ctx) =>
      runTask((tasks) => engine.call(tasks, name, toJson(input ?? {})), {
        rebuild: (message: string) => new Error(message),
        signal: ctx?.signal,
      }).then((items) => outputOf(items as ContentItem[]));
    return { name, description, input: { "~standard": standard }, execute };
  });
  const references = specs.map(({ name }) => ({ type: "inline" as const, name }));
  return { tools, references, close: () => runTask((tasks) => engine.close(tasks), {}) };
}

export async function serveMcp(options: BrowserToolOptions): Promise<never> {
  const engine = new native.BrowserTools(toJson(options));
  async function exit(status: number): Promise<never> {
    await runTask((tasks) => engine.close(tasks), {});
    process.exit(status);
  }
  for (const [signal, status] of Object.entries(SIGNAL_STATUSES)) process.once(signal, () => exit(status));
  process.stdout.on("error", () => {});
  const transport = new StdioTransport();
  const link = new TransportLink(transport);
  await transport.start();
  await runTask((tasks) => engine.serveMcp(tasks), {
    answer: (request: { ask: string }) => link.answer(request),
  });
  return exit(0);
}
