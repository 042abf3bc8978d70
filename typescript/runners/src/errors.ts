import type { Issue } from "@runner-kit/internal/schema";
import { messageOf } from "@runner-kit/internal/values";
import native from "@runner-kit/native";
import { explainThrown } from "./thrown.js";

export function isError(value: unknown): value is { name: string; message: string } {
  return typeof value === "object" && value !== null && "name" in value && "message" in value;
}

const BRAND = Symbol.for("runners.error");

export class RunnerError extends Error {
  /** Spelt out in each class, since a bundler may rename them. */
  static readonly kind: string = "RunnerError";

  constructor(message: string, options?: { cause?: unknown }) {
    super(message, options);
    this.name = new.target.kind;
    Object.defineProperty(this, BRAND, { value: true });
  }

  /** Like `instanceof`, but also for errors from another copy of this package. */
  static is<T>(this: { kind: string; prototype: T }, value: unknown): value is T {
    // biome-ignore lint/complexity/noThisInStatic: `this` is the subclass that was asked
    const { kind } = this;
    return isError(value) && (value.name === kind || (kind === RunnerError.kind && BRAND in value));
  }
}

export class RunnerNotFoundError extends RunnerError {
  static override readonly kind = "RunnerNotFoundError";
  readonly code = "RUNNER_NOT_FOUND";
  readonly data: { missingRunners: string[]; availableRunners: string[] };

  constructor(
    readonly missingRunners: string[],
    readonly availableRunners: string[],
    options?: { cause?: unknown },
  ) {
    super(native.RUNNER_NOT_FOUND, options);
    this.data = { missingRunners, availableRunners };
  }
}

export class InputValidationError extends RunnerError {
  static override readonly kind = "InputValidationError";
  readonly code = "INPUT_VALIDATION_FAILED";
  readonly data: { runnerName: string; issues: Issue[] };

  constructor(runnerName: string, issues: (Omit<Issue, "code"> & { code?: string })[], options?: { cause?: unknown }) {
    super(native.INPUT_VALIDATION_FAILED, options);
    this.data = { runnerName, issues: issues.map((issue) => ({ ...issue, code: issue.code ?? "custom" })) };
  }
}

export class ExecutionError extends RunnerError {
  static override readonly kind = "ExecutionError";
  readonly code = "EXECUTION_FAILED";
  readonly data: { details: string };

  constructor(details: string, options?: { cause?: unknown }) {
    super(native.EXECUTION_FAILED, options);
    this.data = { details };
  }
}

export class RunnerTimeoutError extends RunnerError {
  static override readonly kind = "RunnerTimeoutError";

  constructor(
    readonly runnerName: string,
    readonly timeout: number,
  ) {
    super(native.timedOutMessage(String(runnerName), String(timeout)));
  }
}

export class RunnerExecutionError extends RunnerError {
  static override readonly kind = "RunnerExecutionError";

  constructor(
    readonly runnerName: string,
    cause: unknown,
  ) {
    super(`Runner "${runnerName}" failed: ${messageOf(cause)}`, { cause });
  }
}

export class RunnerConfigError extends RunnerError {
  static override readonly kind = "RunnerConfigError";
}

export class RunnerDiscoveryError extends RunnerError {
  static override readonly kind = "RunnerDiscoveryError";

  constructor(readonly errors: { file: string; error: unknown; location?: string }[]) {
    const lines = errors.map(({ file, error, location }) => {
      return `  ${file}: ${explainThrown(error)}${location ? ` (at ${location})` : ""}`;
    });
    super(["Runners could not be discovered:", ...lines].join("\n"));
  }
}

export class NoRunnersFoundError extends RunnerError {
  static override readonly kind = "NoRunnersFoundError";

  constructor(readonly pattern: string | string[]) {
    super(
      `No runners found in ${[pattern].flat().join(", ")}. Export an async function that starts with "use runner", or record a test.`,
    );
  }
}
