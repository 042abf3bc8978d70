import { toJson } from "@runner-kit/internal/json";
import { messageOf } from "@runner-kit/internal/values";
import native from "@runner-kit/native";
import type { AgentError, ToolCallRecord } from "@runner-kit/native/types/agent";

/** The code, and the message that the engine has for it. */
function worded(error: AgentError): [string, string] {
  return [error.code, native.agentErrorMessage(toJson(error)) ?? error.code];
}

const because = (cause: unknown): AgentError | null =>
  cause === undefined ? null : { code: "THROWN", thrown: { message: messageOf(cause) } };
const causedBy = (cause: unknown): ErrorOptions | undefined => (cause === undefined ? undefined : { cause });

export class AgentRunnerError extends Error {
  override name = "AgentRunnerError";
  /** These three are set if an invocation failed after it had begun. */
  declare invocationId?: string;
  declare toolCalls?: ToolCallRecord[];
  declare cost?: number;

  constructor(
    readonly code: string,
    message: string,
    options?: { cause?: unknown },
  ) {
    super(message, options);
  }
}

export class AgentNotFoundError extends AgentRunnerError {
  override name = "AgentNotFoundError";

  constructor(readonly agentId: string) {
    super(...worded({ code: "AGENT_NOT_FOUND", agentId }));
  }
}

export class ToolNotFoundError extends AgentRunnerError {
  override name = "ToolNotFoundError";

  constructor(
    readonly toolName: string,
    cause?: unknown,
  ) {
    super(...worded({ code: "TOOL_NOT_FOUND", toolName, cause: because(cause) }), causedBy(cause));
  }
}

export class ToolExecutionError extends AgentRunnerError {
  override name = "ToolExecutionError";

  constructor(
    readonly toolName: string,
    cause?: unknown,
  ) {
    super(...worded({ code: "TOOL_EXECUTION_ERROR", toolName, cause: because(cause) }), causedBy(cause));
  }
}

export class ModelError extends AgentRunnerError {
  override name = "ModelError";
  /** The HTTP status, where there was one. */
  declare status?: number;
  /** What had arrived of a reply that was cut or filtered. */
  declare partialText?: string;
  /** The wait that the server asked for. */
  declare retryAfterMs?: number;

  constructor(
    readonly provider: string,
    readonly model: string,
    message: string,
    cause?: unknown,
  ) {
    super(...worded({ code: "MODEL_ERROR", provider, model, fault: { message, isTransient: false } }), causedBy(cause));
    const status = statusOf(cause);
    if (status !== undefined) this.status = status;
  }
}

export class ProviderNotFoundError extends AgentRunnerError {
  override name = "ProviderNotFoundError";

  constructor(readonly provider: string) {
    super(...worded({ code: "PROVIDER_NOT_FOUND", provider }));
  }
}

export class InvocationCancelledError extends AgentRunnerError {
  override name = "InvocationCancelledError";

  constructor(message = worded({ code: "INVOCATION_CANCELLED" })[1]) {
    super("INVOCATION_CANCELLED", message);
  }
}

export class MaxStepsExceededError extends AgentRunnerError {
  override name = "MaxStepsExceededError";

  constructor(
    readonly agentId: string,
    readonly maxSteps: number,
  ) {
    super(...worded({ code: "MAX_STEPS_EXCEEDED", agentId, maxSteps }));
  }
}

export class MaxRecursionDepthError extends AgentRunnerError {
  override name = "MaxRecursionDepthError";

  constructor(
    readonly agentId: string,
    readonly maxDepth: number,
  ) {
    super(...worded({ code: "MAX_RECURSION_DEPTH", agentId, maxDepth }));
  }
}

export class NotPausedError extends AgentRunnerError {
  override name = "NotPausedError";

  constructor(invocationId: string) {
    super(...worded({ code: "NOT_PAUSED", invocationId }));
    this.invocationId = invocationId;
  }
}

export class RetryExhaustedError extends AgentRunnerError {
  override name = "RetryExhaustedError";

  constructor(
    readonly attempts: number,
    cause?: unknown,
  ) {
    super(...worded({ code: "RETRY_EXHAUSTED", attempts, cause: because(cause) }), causedBy(cause));
  }
}

export class ValidationError extends AgentRunnerError {
  override name = "ValidationError";

  constructor(
    message: string,
    readonly details: string[] = [],
  ) {
    super("VALIDATION_ERROR", message);
  }
}

export function statusOf(error: unknown): number | undefined {
  const { status, statusCode } = Object(error);
  return [status, statusCode].find(Number.isInteger);
}
