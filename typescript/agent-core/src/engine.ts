// How values and errors cross between this package and the engine.
import { type JsonString, type Replacer, toJson } from "@runner-kit/internal/json";
import { callEngine, runTask, type StartTask, type TaskHost } from "@runner-kit/internal/task";
import { messageOf } from "@runner-kit/internal/values";
import type { AgentError, Notice, Request } from "@runner-kit/native/types/agent";
import type { Thrown } from "@runner-kit/native/types/host";
import * as errors from "./errors.js";

/** What users' code threw during one task. The engine refers to each value by its position. */
export class Exceptions {
  readonly #values: unknown[] = [];

  describe(thrown: unknown): Thrown {
    const { code, cause, headers, responseHeaders, retryAfterMs, shouldRetry } = Object(thrown);
    const given = headers ?? responseHeaders;
    const header = (name: string): string | undefined => (given?.get?.(name) ?? given?.[name])?.toString();
    return {
      message: messageOf(thrown),
      handle: this.#values.push(thrown) - 1,
      // `fetch` puts a network error's code on its cause.
      code: [code, cause?.code].find((it) => typeof it === "string"),
      status: errors.statusOf(thrown),
      headers: {
        "retry-after": header("retry-after"),
        "retry-after-ms": retryAfterMs?.toString() ?? header("retry-after-ms"),
        "x-should-retry": shouldRetry?.toString() ?? header("x-should-retry"),
      },
      isOwn: thrown instanceof errors.AgentRunnerError,
    };
  }

  rebuild(error: AgentError): unknown {
    const cause = (inner?: AgentError | null): unknown => (inner ? this.rebuild(inner) : undefined);
    switch (error.code) {
      case "THROWN":
        return typeof error.thrown.handle === "number"
          ? this.#values[error.thrown.handle]
          : new Error(error.thrown.message);
      case "AGENT_NOT_FOUND":
        return new errors.AgentNotFoundError(error.agentId);
      case "TOOL_NOT_FOUND":
        return new errors.ToolNotFoundError(error.toolName, cause(error.cause));
      case "TOOL_EXECUTION_ERROR":
        return new errors.ToolExecutionError(error.toolName, cause(error.cause));
      case "MODEL_ERROR": {
        const { message, cause: inner, isTransient: _, ...details } = error.fault;
        return Object.assign(new errors.ModelError(error.provider, error.model, message, cause(inner)), details);
      }
      case "PROVIDER_NOT_FOUND":
        return new errors.ProviderNotFoundError(error.provider);
      case "INVOCATION_CANCELLED":
        return new errors.InvocationCancelledError();
      case "MAX_STEPS_EXCEEDED":
        return new errors.MaxStepsExceededError(error.agentId, error.maxSteps);
      case "MAX_RECURSION_DEPTH":
        return new errors.MaxRecursionDepthError(error.agentId, error.maxDepth);
      case "RETRY_EXHAUSTED":
        return new errors.RetryExhaustedError(error.attempts, cause(error.cause));
      case "VALIDATION_ERROR":
        return new errors.ValidationError(error.message, error.details);
      case "STORE_ERROR":
        return new errors.AgentRunnerError(error.code, error.message, error.cause ? { cause: cause(error.cause) } : {});
      case "NOT_PAUSED":
        return new errors.NotPausedError(error.invocationId);
      case "MCP_ERROR":
        return new errors.AgentRunnerError(error.code, error.message);
    }
  }
}

export type AgentHost = Pick<TaskHost<Request, Notice>, "answer" | "notice" | "signal" | "isBackground">;

/** With `host.signal`, the task is dropped at once when that aborts. */
export async function task<Output>(
  start: StartTask<Output>,
  host: AgentHost = {},
  exceptions = new Exceptions(),
): Promise<Output> {
  try {
    return await runTask<Output, Request, Notice, AgentError>(start, {
      ...host,
      describe: (thrown) => exceptions.describe(thrown),
      rebuild: (error) => exceptions.rebuild(error),
    });
  } catch (error) {
    throw host.signal?.aborted ? new errors.InvocationCancelledError() : error;
  }
}

export function call<Output>(work: () => Output): Output {
  return callEngine(work, (error: AgentError) => new Exceptions().rebuild(error) as Error);
}

export function argumentJson<T>(value: T, subject: string, replacer?: Replacer): JsonString<T> {
  try {
    return toJson(value, replacer);
  } catch (error) {
    throw new errors.ValidationError(`${subject} cannot be written as JSON: ${messageOf(error)}`);
  }
}

export function requireText(value: unknown, name: string): string {
  if (typeof value === "string") return value;
  throw new errors.ValidationError(`\`${name}\` must be a string, not ${value === null ? value : typeof value}`);
}

/** Half a surrogate pair cannot be stored. It is spelt out, so that two such ids stay different. */
export function storableId<Id>(id: Id): Id {
  if (typeof id !== "string" || id.isWellFormed()) return id;
  return id.replace(/\p{Surrogate}/gu, (half) => `\ufffd${half.charCodeAt(0).toString(16)}`) as Id;
}
