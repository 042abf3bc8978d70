export type {
  AgentSummary,
  AssertionResult,
  Attachment,
  ContextEntry,
  Conversation,
  EvalAssertion,
  EvalCaseResult,
  EvalConfig,
  EvalResult,
  EvalTestCase,
  GenerateTextResult,
  InvocationLog,
  InvokeResult,
  LogFilter,
  MCPServerConfig,
  MCPServerOptions,
  Message,
  ModelConfig,
  ModelMessage,
  Pause,
  Price,
  ProviderSettings,
  RetryConfig,
  SessionSummary,
  TokenUsage,
  ToolCallRecord,
  ToolInfo,
  ToolReference,
} from "@runner-kit/native/types/agent";
export type { AISDKLanguageModel, AISDKProvider } from "./ai-sdk/types.js";
export { defineAgent, defineTool } from "./define.js";
export {
  AgentNotFoundError,
  AgentRunnerError,
  InvocationCancelledError,
  MaxRecursionDepthError,
  MaxStepsExceededError,
  ModelError,
  NotPausedError,
  ProviderNotFoundError,
  RetryExhaustedError,
  ToolExecutionError,
  ToolNotFoundError,
  ValidationError,
} from "./errors.js";
export { type CustomAssertionFn, type EvalOptions, evalsAsJUnit } from "./eval.js";
export { type EvalCheckResult, evalCheck } from "./eval-check.js";
export { MCPClientManager, type MCPTool } from "./mcp/clients.js";
export { createMCPServer } from "./mcp/server.js";
export type { ModelChoice } from "./models.js";
export { AISDKModelProvider } from "./provider.js";
export { withRetry } from "./retry.js";
export { type EvalRunOptions, runEval } from "./run-eval.js";
export { createRunner, Runner } from "./runner.js";
export { JsonFileStore, MemoryStore } from "./stores/local.js";
export { summarizeMessages, trimHistoryWithSummary } from "./summaries.js";
export {
  type InvokeSpan,
  type ModelCallSpan,
  type OTelSpan,
  type OTelTracer,
  Telemetry,
  type TelemetryConfig,
  type ToolCallSpan,
} from "./telemetry.js";
export { ToolRegistry } from "./tools.js";
export type * from "./types.js";
