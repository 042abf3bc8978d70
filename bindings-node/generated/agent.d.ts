// Generated from the Rust types by `npm run types`.

/**
 * The package's error classes take their messages from here too, even when a user constructs one.
 */
export type AgentError = { "code": "AGENT_NOT_FOUND", agentId: string, } | { "code": "TOOL_NOT_FOUND", toolName: string, cause: AgentError | null, } | { "code": "TOOL_EXECUTION_ERROR", toolName: string, cause: AgentError | null, } | { "code": "MODEL_ERROR", provider: string, model: string, fault: ModelFault, } | { "code": "PROVIDER_NOT_FOUND", provider: string, } | { "code": "INVOCATION_CANCELLED" } | { "code": "MAX_STEPS_EXCEEDED", agentId: string, maxSteps: number, } | { "code": "MAX_RECURSION_DEPTH", agentId: string, maxDepth: number, } | { "code": "NOT_PAUSED", invocationId: string, } | { "code": "RETRY_EXHAUSTED", attempts: number, cause: AgentError | null, } | { "code": "VALIDATION_ERROR", message: string, details: Array<string>, } | { "code": "STORE_ERROR", message: string, cause: AgentError | null, } | { "code": "MCP_ERROR", message: string, } | { "code": "THROWN", thrown: Thrown, };

export type AgentFields = { id: string, name: string, systemPrompt: string, model?: ModelConfig, 
/**
 * Tried in order once a model's retries are spent.
 */
fallbackModels?: Array<ModelConfig>, description?: string, examples?: Array<Example>, 
/**
 * Every `{{input}}` is replaced by the input.
 */
userPromptTemplate?: string, tools?: Array<ToolReference>, 
/**
 * A JSON Schema that the output must satisfy.
 */
outputSchema?: Record<string, unknown>, 
/**
 * Whether the output is added to the invocation's context buckets. Default: only without a session.
 */
contextWrite?: boolean, };

export type AgentSummary = { id: string, name: string, description?: string, };

export type AiSdkCall = { "method": "describe" } | { "method": "generate", options: object, } | { "method": "openStream", stream: number, options: object, } | { "method": "nextPart", stream: number, };

/**
 * Which of a tool's calls need it, the strictest last.
 */
export type Approval = "never" | "byInput" | "always";

export type AssertionResult = { type: string, passed: boolean, 
/**
 * From 0 to 1. Absent means 1 if it passed, else 0.
 */
score?: number, reason?: string, };

export type Attachment = { mediaType: MediaType, 
/**
 * Base64.
 */
data: string, name?: string, };

/**
 * Which parts are the user's own objects for this call, and so are called back.
 */
export type Callbacks = { agents?: boolean, sessions?: boolean, contexts?: boolean, logs?: boolean, model?: boolean, isTraced?: boolean, isCancellable?: boolean, isCancelled?: boolean, };

export type ContextConfig = { 
/**
 * For each bucket. Default: 20.
 */
maxEntries?: number, 
/**
 * Over all buckets.
 */
maxTokens?: number, strategy?: ContextStrategy, };

export type ContextEntry = { contextId: string, agentId: string, invocationId: string, content: string, createdAt: string, };

export type ContextStrategy = "latest" | "summary" | "all";

/**
 * A session as it now reads, and its runs that wait for approval.
 */
export type Conversation = { messages: Array<Message>, pauses: Array<Pause>, };

/**
 * For agents that set none of their own.
 */
export type Defaults = { model?: ModelConfig, temperature?: number, maxTokens?: number, };

/**
 * A piece of a reply that is being streamed.
 */
export type Delta = { "type": "text-delta", text: string, } | { "type": "reasoning-delta", text: string, } | { "type": "tool-input-delta", id: string, name: string, text: string, };

export type EvalAssertion = { 
/**
 * `contains`, `not-contains`, `regex`, `json-schema`, `llm-rubric`, `semantic-similar`, `tool-called`,
 * `tool-not-called` or `custom`.
 */
type: string, value: string | object, 
/**
 * Default: 1.
 */
weight?: number, };

export type EvalCaseResult = { name: string, input: string, 
/**
 * With `repeat`, this and `assertions` are of the first run that failed, if one did.
 */
output: string, assertions: Array<AssertionResult>, passed: boolean, score: number, 
/**
 * With `repeat`: the share of runs that passed.
 */
passRate?: number, };

export type EvalConfig = { testCases?: Array<EvalTestCase>, 
/**
 * Judges the cases that have no assertion and no expected output.
 */
rubric?: string, 
/**
 * `provider/name`, `provider:name` or an OpenAI model's name. Default: the agent's own model.
 */
evalModel?: string, 
/**
 * From 0 to 1. Without it, a case passes only if all of its assertions do.
 */
passThreshold?: number, };

export type EvalResult = { agentId: string, timestamp: Timestamp, duration: number, testCases: Array<EvalCaseResult>, summary: EvalSummary, 
/**
 * Of all its runs and its judge.
 */
cost?: number, };

export type EvalSummary = { total: number, passed: number, failed: number, score: number, };

export type EvalTestCase = { input: string, name?: string, expectedOutput?: string, assertions?: Array<EvalAssertion>, 
/**
 * Given to the agent as `extraContext`.
 */
context?: string, };

export type Example = { input: string, output: string, };

export type GenerateTextResult = { text: string, toolCalls?: Array<ToolCall>, usage: TokenUsage, 
/**
 * `stop`, `length`, `tool-calls`, `content-filter`, `error` or `other`.
 */
finishReason: string, 
/**
 * Opaque. It is handed back on this turn's message in later steps.
 */
providerData?: unknown, };

export type InlineTool = { name: string, description: string, inputSchema: Record<string, unknown>, approval: Approval, 
/**
 * Set where the user's function stands for a tool of this MCP server.
 */
server?: string, };

export type InvocationLog = { 
/**
 * The invocation's id.
 */
id: string, agentId: string, sessionId?: string, input: string, output: string, toolCalls: Array<ToolCallRecord>, usage: TokenUsage, duration: number, model: string, error?: string, timestamp: string, 
/**
 * With that of the agents that it called. Absent unless every model had a price.
 */
cost?: number, 
/**
 * The invocation whose tool started it.
 */
parentId?: string, 
/**
 * What the model was sent last.
 */
messages?: Array<SentMessage>, };

export type InvokeResult = { output: string, 
/**
 * The value that `output` holds, for an agent with an `outputSchema`.
 */
parsed?: unknown, invocationId: string, toolCalls: Array<ToolCallRecord>, usage: TokenUsage, duration: number, 
/**
 * `<provider>/<name>` of the model that answered.
 */
model: string, finishReason: string, 
/**
 * With that of the agents that it called. Absent unless every model had a price.
 */
cost?: number, 
/**
 * Set if the run waits for approval, and so has no answer yet.
 */
pause?: Pause, };

export type InvokeSettings = { sessionId?: string, contextIds?: Array<string>, extraContext?: string, attachments?: Array<Attachment>, 
/**
 * In place of the agent's own.
 */
model?: ModelConfig, maxSteps?: number, pauseForApproval?: boolean, messageId?: string, regenerate?: boolean, depth?: number, parentId?: string, 
/**
 * Whether the observer is told of text and tool calls as they come.
 */
isStreamed: boolean, };

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type LogFilter = { agentId?: string, sessionId?: string, 
/**
 * Inclusive.
 */
since?: string, limit?: number, offset?: number, };

/**
 * `command` starts a server on stdio, and wins over `url`, which is for Streamable HTTP or the older SSE transport.
 */
export type MCPServerConfig = { command?: string, args?: Array<string>, env?: Record<string, string | undefined>, url?: string, headers?: Record<string, string>, };

export type MCPServerOptions = { 
/**
 * Default: `agent-runner`.
 */
name?: string, version?: string, 
/**
 * Only these are listed, and only these can be called.
 */
agentIds?: Array<string>, };

export type MediaType = "image/png" | "image/jpeg" | "image/gif" | "image/webp" | "application/pdf";

export type Message = { role: Role, content: string, timestamp: string, toolCalls?: Array<ToolCallRecord>, toolCallId?: string, attachments?: Array<Attachment>, 
/**
 * The `messageId` that a user's message was sent with.
 */
id?: string, 
/**
 * Whether it takes the place of the earlier message with that id, and of all between.
 */
replaces?: boolean, 
/**
 * On each part of a turn that paused for approval.
 */
invocationId?: string, 
/**
 * Why the turn failed after its tools had run.
 */
error?: string, };

export type ModelConfig = { provider: string, name: string, temperature?: number, maxTokens?: number, topP?: number, 
/**
 * Asks Anthropic to cache the prompt. The other vendors cache by themselves.
 */
promptCaching?: boolean, 
/**
 * Merged into the vendor's request body. For an AI SDK model, its `providerOptions`.
 */
options?: Record<string, unknown>, 
/**
 * Stands for an AI SDK model object of this process. It is set for you.
 */
objectId?: string, };

export type ModelFault = { message: string, status?: number, 
/**
 * The wait that the server asked for.
 */
retryAfterMs?: number, 
/**
 * What the server's `x-should-retry` said.
 */
shouldRetry?: boolean, partialText?: string, cause?: AgentError, 
/**
 * A failure with no status that another try may not meet.
 */
isTransient: boolean, };

export type ModelMessage = { role: Role, content: string, 
/**
 * A user's files, or the images in a tool's result.
 */
attachments?: Array<Attachment>, toolCalls?: Array<ToolCall>, 
/**
 * What the provider attached to this turn, handed back unchanged.
 */
providerData?: unknown, toolCallId?: string, toolName?: string, isError?: boolean, };

export type ModelRequest = { model: ModelConfig, messages: Array<ModelMessage>, tools?: Array<ToolSpec>, outputSchema?: OutputSchema, };

/**
 * A `position` counts the invocation's tool calls from 0.
 */
export type Notice = { "type": "tool-call-start", toolCall: StartedCall, input: unknown, } | { "type": "approval-request", toolCall: StartedCall, input: unknown, invocationId: string, } | { "type": "failing", invocationId: string, toolCalls: Array<ToolCallRecord>, cost: number | null, } | { "type": "tool-call-end", toolCall: ToolCallRecord, position: number, } | { "type": "step-complete", step: number, toolCalls: Array<ToolCallRecord>, position: number, } | { "type": "eval-progress", completed: number, total: number, name: string, } | { "type": "warning", message: string, } | { "type": "span-start", span: number, parent: number | null, start: SpanStart, } | { "type": "span-end", span: number, result: SpanResult | null, error: AgentError | null, } | Delta;

/**
 * An output, for the validator that the caller holds.
 */
export type OutputCheck = { agentId: string, value: unknown, 
/**
 * Of an agent that is another's tool.
 */
isNested: boolean, };

export type OutputSchema = { name: string, schema: Record<string, unknown>, };

export type Pause = { invocationId: string, sessionId?: string, toolCalls: Array<WaitingCall>, };

/**
 * For a million tokens.
 */
export type Price = { input: number, output: number, 
/**
 * Default: `input`, as for `cacheWrite`.
 */
cachedInput?: number, cacheWrite?: number, };

export type ProviderSettings = { apiKey?: string, 
/**
 * With the version segment, such as `/v1`.
 */
baseURL?: string, 
/**
 * For OpenAI and compatible servers. Default: `responses` at OpenAI's own address, and `chat` elsewhere.
 */
api?: "chat" | "responses", headers?: Record<string, string>, 
/**
 * How long a call may hear nothing. Default: 300000.
 */
timeoutMs?: number, };

export type RemoteTool = { name: string, description: string, inputSchema: Record<string, unknown>, serverName: string, };

/**
 * All that the engine may ask of JavaScript.
 */
export type Request = { "ask": "cancellation" } | { "ask": "variables", names: [string, string], } | { "ask": "store", call: StoreCall, } | { "ask": "tool", call: ToolUse, } | { "ask": "needsApproval", call: ToolUse, } | { "ask": "approve", call: ToolUse, } | { "ask": "checkOutput", check: OutputCheck, } | { "ask": "generate", prompt: ModelRequest, } | { "ask": "openStream", stream: number, prompt: ModelRequest, } | { "ask": "nextText", stream: number, } | { "ask": "streamResult", stream: number, } | { "ask": "aiSdk", model: ModelConfig, call: AiSdkCall, } | { "ask": "attempt" } | { "ask": "evalInvoke", input: string, context: string | null, } | { "ask": "evalPlugin", plugin: string, output: string, input: string, value: JsonValue, } | { "ask": "mcpReceive" } | { "ask": "mcpSend", message: unknown, };

export type Resumption = { invocationId: string, decisions: Record<string, boolean | { approved: boolean; reason?: string }>, };

export type RetryConfig = { 
/**
 * Default: 2.
 */
maxRetries?: number, 
/**
 * Default: 1000.
 */
initialDelayMs?: number, 
/**
 * Default: 2.
 */
backoffMultiplier?: number, 
/**
 * Default: 30000.
 */
maxDelayMs?: number, 
/**
 * Default: 408, 409, 429, 500, 502, 503, 504, 520, 524 and 529.
 */
retryableStatuses?: Array<number>, };

export type Role = "system" | "user" | "assistant" | "tool";

export type SentMessage = { role: Role, content: string, 
/**
 * The tools that an assistant's message calls, or the one whose result this is.
 */
tools?: Array<string>, 
/**
 * The types of its attachments.
 */
attachments?: Array<MediaType>, };

export type ServerStatus = { name: string, connected: boolean, toolCount: number, error?: string, toolNames: Array<string>, };

export type SessionConfig = { 
/**
 * Default: 50.
 */
maxMessages?: number, maxTokens?: number, strategy?: SessionStrategy, };

export type SessionStrategy = "sliding" | "summary" | "none";

export type SessionSummary = { sessionId: string, agentId?: string, messageCount: number, createdAt: string, updatedAt: string, };

export type Settings = { session?: SessionConfig, context?: ContextConfig, defaults?: Defaults, retry?: RetryConfig, 
/**
 * How deep agents may call agents. Default: 3.
 */
maxRecursionDepth?: number, 
/**
 * Tool calls of one step that run at once. Default: 8.
 */
maxToolConcurrency?: number, 
/**
 * By `provider/name`.
 */
prices?: { [key in string]: Price }, 
/**
 * Whether logs hold what the model was sent. Default: true.
 */
logMessages?: boolean, };

export type SpanResult = { output: string, usage: TokenUsage, duration: number, toolCallCount: number, stepCount: number, model: string, } | { usage: TokenUsage, finishReason: string, toolCallCount: number, model: string, } | ToolCallRecord;

export type SpanStart = { "kind": "invoke", agentId: string, agentName: string, invocationId: string, model: string, sessionId?: string, contextIds?: Array<string>, input: string, } | { "kind": "modelCall", model: string, step: number, } | { "kind": "toolCall", toolName: string, toolCallId: string, };

export type StartedCall = { id: string, name: string, };

/**
 * A method of the JavaScript interfaces, with its arguments.
 */
export type StoreCall = { "method": "getAgent", "args": [string] } | { "method": "listAgents", "args": [] } | { "method": "putAgent", "args": [unknown] } | { "method": "deleteAgent", "args": [string] } | { "method": "getMessages", "args": [string] } | { "method": "append", "args": [string, Array<Message>, Writer | null] } | { "method": "deleteSession", "args": [string] } | { "method": "listSessions", "args": [string | null] } | { "method": "getState", "args": [string, string] } | { "method": "putState", "args": [string, string, string] } | { "method": "deleteState", "args": [string, string] } | { "method": "getContext", "args": [string] } | { "method": "addContext", "args": [string, ContextEntry] } | { "method": "removeContext", "args": [string, string] } | { "method": "clearContext", "args": [string] } | { "method": "log", "args": [InvocationLog] } | { "method": "getLogs", "args": [LogFilter | null] } | { "method": "getLog", "args": [string] } | { "method": "close", "args": [] };

/**
 * An agent's id, model and evals, and the caller's options.
 */
export type Suite = { id: string, model?: ModelConfig, eval?: EvalConfig, testCases?: Array<EvalTestCase>, passThreshold?: number, concurrency?: number, repeat?: number, hasJudge: boolean, };

/**
 * An exception in the host. The value itself stays there, under `handle`.
 */
export type Thrown = { message: string, handle?: number, code?: string, status?: number, 
/**
 * Those of a failed response that say when to try again.
 */
headers?: Record<string, string | undefined>, 
/**
 * Whether it is one of the package's own error classes.
 */
isOwn?: boolean, };

/**
 * ISO 8601 in UTC, with milliseconds.
 */
export type Timestamp = string;

export type TokenUsage = { 
/**
 * Cached input included.
 */
promptTokens: number, 
/**
 * Reasoning included.
 */
completionTokens: number, totalTokens: number, 
/**
 * Prompt tokens that were read from the vendor's cache.
 */
cachedTokens?: number, 
/**
 * Prompt tokens that were written to it.
 */
cacheWriteTokens?: number, reasoningTokens?: number, };

export type ToolCall = { id: string, name: string, args: unknown, };

export type ToolCallRecord = { id: string, name: string, 
/**
 * As the model sent it.
 */
input: unknown, output: unknown, duration: number, error?: string, };

export type ToolInfo = { name: string, description: string, 
/**
 * `inline`, or `mcp:<server>`.
 */
source: string, inputSchema: Record<string, unknown>, };

export type ToolOutcome = { "output": string } | { "unserialisable": string } | { "content": Array<JsonValue> } | { "invalid": Array<string> };

export type ToolReference = { 
/**
 * Each call runs only if the invocation's `approveToolCall` says yes.
 */
needsApproval?: boolean, } & ({ "type": "inline", name: string, } | { "type": "mcp", server: string, 
/**
 * Absent or empty: all of the server's tools.
 */
tools?: Array<string>, } | { "type": "agent", agentId: string, });

export type ToolSpec = { name: string, description: string, parameters: Record<string, unknown>, };

/**
 * One call of a tool, and the invocation that it is for.
 */
export type ToolUse = { id: string, name: string, input: unknown, agentId: string, invocationId: string, sessionId?: string, contextIds?: Array<string>, depth: number, 
/**
 * Its place among the tool calls of the invocation that the caller started, if it is one of those.
 */
position?: number, span?: number, };

export type Trim = { maxMessages: number, keepRecent?: number, modelConfig: ModelConfig, };

/**
 * A summary, if one was needed, and the position of the first message that stays.
 */
export type Trimmed = [Message | null, number];

export type WaitingCall = { id: string, name: string, 
/**
 * As the model sent it.
 */
input: unknown, };

export type Writer = { agentId: string | null, };
