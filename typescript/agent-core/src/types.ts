import type { Schema } from "@runner-kit/internal/schema";
import type {
  AgentFields,
  AgentSummary,
  ContextEntry,
  EvalConfig,
  GenerateTextResult,
  InvocationLog,
  InvokeResult,
  LogFilter,
  MCPServerConfig,
  MediaType,
  Message,
  ModelConfig,
  ModelRequest,
  ProviderSettings,
  SessionSummary,
  Settings,
  TokenUsage,
  ToolCall,
  ToolCallRecord,
} from "@runner-kit/native/types/agent";
import type { ModelChoice } from "./models.js";
import type { TelemetryConfig } from "./telemetry.js";

declare const outputType: unique symbol;

/** Any string. One that comes from `defineAgent` also tells `invoke` the type of the agent's output. */
export type AgentId<Output = unknown> = string & { readonly [outputType]?: Output };

export type AgentDefinition = Omit<AgentFields, "model"> & {
  model: ModelConfig;
  eval?: EvalConfig;
  version?: string;
  tags?: string[];
  metadata?: Record<string, unknown>;
  createdAt?: string;
  updatedAt?: string;
};

/** A definition as it may be written in code. */
export type AgentInput<Output = unknown> = Omit<AgentDefinition, "outputSchema"> & {
  /** A validator such as Zod's, or a JSON Schema. */
  outputSchema?: Schema<Output> | Record<string, unknown>;
};

export type DefinedAgent<Output> = Omit<AgentDefinition, "id"> & { id: AgentId<Output> };

/** `parsed` is typed when the agent's `outputSchema` is a validator. */
export type ResultOf<Output> = unknown extends Output
  ? InvokeResult
  : Omit<InvokeResult, "parsed"> & { parsed: Output };

export interface ToolContext {
  agentId: string;
  invocationId: string;
  sessionId?: string;
  contextIds?: string[];
  signal: AbortSignal;
  /** Runs another agent one level deeper, with this invocation's `toolContext` and `signal`. */
  invoke(agentId: string, input: string, options?: InvokeOptions): Promise<InvokeResult>;
  // biome-ignore lint/suspicious/noExplicitAny: tools read the caller's `toolContext` without a cast
  [key: string]: any;
}

// biome-ignore lint/suspicious/noExplicitAny: tools of different inputs share one array
export interface ToolDefinition<TInput = any, TCtx = unknown> {
  name: string;
  description: string;
  input: Schema<TInput>;
  /** Each call runs only if the invocation's `approveToolCall` says yes. */
  needsApproval?: boolean;
  execute(input: TInput, ctx: ToolContext & TCtx): unknown;
}

export interface ApprovalRequest {
  id: string;
  name: string;
  /** As the model sent it. */
  input: unknown;
  agentId: string;
  invocationId: string;
  sessionId?: string;
}

export interface AttachmentInput {
  mediaType: MediaType;
  /** Bytes, or base64 text. */
  data: Uint8Array | string;
  name?: string;
}

export interface InvokeOptions {
  sessionId?: string;
  contextIds?: string[];
  extraContext?: string;
  /** Given to tools by reference, and never to a model, a store or a span. */
  toolContext?: object;
  signal?: AbortSignal;
  /** In place of the agent's own, for this call. */
  model?: ModelChoice;
  /** Default: 10. */
  maxSteps?: number;
  attachments?: AttachmentInput[];
  /** Asked before each call of a tool that needs approval. Only `true` lets it run. */
  approveToolCall?(request: ApprovalRequest): boolean | Promise<boolean>;
  _recursionDepth?: number;
}

export type StreamEvent<Output = unknown> =
  | { type: "text-delta"; text: string }
  | { type: "reasoning-delta"; text: string }
  /** Part of the JSON of the call with this `id`. */
  | { type: "tool-input-delta"; id: string; name: string; text: string }
  | { type: "tool-call-start"; toolCall: { id: string; name: string } }
  | { type: "tool-call-end"; toolCall: ToolCallRecord }
  | { type: "step-complete"; step: number; toolCalls: ToolCallRecord[] }
  | { type: "done"; result: ResultOf<Output> };

export interface InvokeStream<Output = unknown> extends AsyncIterable<StreamEvent<Output>> {
  result: Promise<ResultOf<Output>>;
}

export type GenerateTextOptions = ModelRequest & { signal?: AbortSignal };

export interface ModelStreamResult {
  textStream: AsyncIterable<string>;
  toolCalls: Promise<ToolCall[]>;
  usage: Promise<TokenUsage>;
  finishReason: Promise<string>;
  toResult(): Promise<GenerateTextResult>;
}

export interface ModelProvider {
  generateText(options: GenerateTextOptions): Promise<GenerateTextResult>;
  streamText?(options: GenerateTextOptions): Promise<ModelStreamResult>;
}

export interface AgentStore {
  getAgent(id: string): Promise<AgentDefinition | null>;
  listAgents(): Promise<AgentSummary[]>;
  putAgent(agent: AgentDefinition): Promise<void>;
  deleteAgent(id: string): Promise<void>;
}

export interface SessionStore {
  getMessages(sessionId: string): Promise<Message[]>;
  append(sessionId: string, messages: Message[], meta?: { agentId?: string }): Promise<void>;
  deleteSession(sessionId: string): Promise<void>;
  listSessions(agentId?: string): Promise<SessionSummary[]>;
}

export interface ContextStore {
  getContext(contextId: string): Promise<ContextEntry[]>;
  addContext(contextId: string, entry: ContextEntry): Promise<void>;
  clearContext(contextId: string): Promise<void>;
  /** Removes the entries of one invocation, which failed after it had added them. */
  removeContext?(contextId: string, invocationId: string): Promise<void>;
}

export interface LogStore {
  log(entry: InvocationLog): Promise<void>;
  getLogs(filter?: LogFilter): Promise<InvocationLog[]>;
  getLog(id: string): Promise<InvocationLog | null>;
}

export type UnifiedStore = AgentStore & SessionStore & ContextStore & LogStore & { close?(): void | Promise<void> };

export interface RunnerConfig extends Settings {
  /** For every concern that has no store of its own. Default: one `MemoryStore`. */
  store?: UnifiedStore;
  agentStore?: AgentStore;
  sessionStore?: SessionStore;
  contextStore?: ContextStore;
  logStore?: LogStore;
  tools?: ToolDefinition[];
  mcp?: { servers: Record<string, MCPServerConfig> };
  /** Replaces the built-in provider for every model call. */
  modelProvider?: ModelProvider;
  providers?: Record<string, ProviderSettings>;
  telemetry?: TelemetryConfig;
}
