import { messageOf } from "@runner-kit/internal/values";

const because = (cause: unknown): string => (cause === undefined ? "" : `: ${messageOf(cause)}`);
const causedBy = (cause: unknown): ErrorOptions | undefined => (cause === undefined ? undefined : { cause });

export class AgentRunnerError extends Error {
  override name = "AgentRunnerError";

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
    super("AGENT_NOT_FOUND", `Agent "${agentId}" not found`);
  }
}

export class ToolNotFoundError extends AgentRunnerError {
  override name = "ToolNotFoundError";

  constructor(
    readonly toolName: string,
    cause?: unknown,
  ) {
    super("TOOL_NOT_FOUND", `Tool "${toolName}" not found${because(cause)}`, causedBy(cause));
  }
}

export class ToolExecutionError extends AgentRunnerError {
  override name = "ToolExecutionError";

  constructor(
    readonly toolName: string,
    cause?: unknown,
  ) {
    super("TOOL_EXECUTION_ERROR", `Tool "${toolName}" failed${because(cause)}`, causedBy(cause));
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
    super("MODEL_ERROR", `Model ${provider}/${model} failed: ${message}`, causedBy(cause));
    const status = statusOf(cause);
    if (status !== undefined) this.status = status;
  }
}

export class ProviderNotFoundError extends AgentRunnerError {
  override name = "ProviderNotFoundError";

  constructor(readonly provider: string) {
    const advice = "Use openai, anthropic or google, or give it a `baseURL` under `providers`";
    super("PROVIDER_NOT_FOUND", `Provider "${provider}" not found. ${advice}`);
  }
}

export class InvocationCancelledError extends AgentRunnerError {
  override name = "InvocationCancelledError";

  constructor(message = "Invocation was cancelled") {
    super("INVOCATION_CANCELLED", message);
  }
}

export class MaxStepsExceededError extends AgentRunnerError {
  override name = "MaxStepsExceededError";

  constructor(
    readonly agentId: string,
    readonly maxSteps: number,
  ) {
    super("MAX_STEPS_EXCEEDED", `Agent "${agentId}" exceeded its maximum of ${maxSteps} steps`);
  }
}

export class MaxRecursionDepthError extends AgentRunnerError {
  override name = "MaxRecursionDepthError";

  constructor(
    readonly agentId: string,
    readonly maxDepth: number,
  ) {
    super("MAX_RECURSION_DEPTH", `Agent "${agentId}" exceeded the maximum recursion depth of ${maxDepth}`);
  }
}

export class RetryExhaustedError extends AgentRunnerError {
  override name = "RetryExhaustedError";

  constructor(
    readonly attempts: number,
    cause?: unknown,
  ) {
    super("RETRY_EXHAUSTED", `All ${attempts} attempts failed${because(cause)}`, causedBy(cause));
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
