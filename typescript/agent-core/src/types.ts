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
  Pause,
  ProviderSettings,
  Resumption,
  SessionSummary,
  Settings,
  TokenUsage,
  ToolCall,
  ToolCallRecord,
} from "@runner-kit/native/types/agent";
import type { AISDKProvider } from "./ai-sdk/types.js";
import type { ModelChoice, ModelFields } from "./models.js";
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
export type AgentInput<Output = unknown> = Omit<AgentDefinition, "outputSchema" | keyof ModelFields> &
  ModelFields & {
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
  /** Such a call runs only once it is approved. A function gets the parsed input, and only `false` spares a call. */
  needsApproval?: boolean | ApprovalRule<TInput, TCtx>["decide"];
  execute(input: TInput, ctx: ToolContext & TCtx): unknown;
}

/** As a method, so that a tool of a narrow input still fits a list of tools. */
interface ApprovalRule<TInput, TCtx> {
  decide(input: TInput, ctx: ToolContext & TCtx): boolean | Promise<boolean>;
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
  /** Stores a run that needs approval and returns its `pause`, for `resume`. Only child agents ask `approveToolCall`. */
  pauseForApproval?: boolean;
  /** Kept with the question in its session. */
  messageId?: string;
  /** Asks again, in place of the question with this `messageId` and all after it. */
  regenerate?: boolean;
  _recursionDepth?: number;
}

export type PausedRun = Pick<Pause, "invocationId" | "sessionId">;
/** By the id of each call that waits. */
export type Decisions = Resumption["decisions"];
export type ResumeOptions = Pick<InvokeOptions, "toolContext" | "signal" | "approveToolCall" | "model" | "maxSteps">;

export type StreamEvent<Output = unknown> =
  | { type: "text-delta"; text: string }
  | { type: "reasoning-delta"; text: string }
  /** Part of the JSON of the call with this `id`. */
  | { type: "tool-input-delta"; id: string; name: string; text: string }
  | { type: "tool-call-start"; toolCall: { id: string; name: string }; input: unknown }
  | { type: "approval-request"; toolCall: { id: string; name: string }; input: unknown; invocationId: string }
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
  /** These three keep summaries and paused runs. `deleteSession` deletes a session's state too. */
  getState?(sessionId: string, key: string): Promise<string | null>;
  putState?(sessionId: string, key: string, value: string): Promise<void>;
  /** Tells whether there was a value. Of callers that race, only one may be told true. */
  deleteState?(sessionId: string, key: string): Promise<boolean>;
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

export interface RunnerConfig extends Omit<Settings, "defaults"> {
  /** For agents that set none of their own. */
  defaults?: Omit<NonNullable<Settings["defaults"]>, "model"> & { model?: ModelChoice };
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
  providers?: Record<string, ProviderSettings | AISDKProvider>;
  telemetry?: TelemetryConfig;
}
