// biome-ignore-all lint/suspicious/noExplicitAny: a bare `Runner` must accept every runner, and let its input be read
import type { Parsed, Schema } from "@runner-kit/internal/schema";
import type { FailureEvidence } from "@runner-kit/native/types/runner";

export type RunStatus = "pass" | "fail" | "error";

export type RunnerResult<TDetails = Record<string, unknown>> = {
  name: string;
  status: RunStatus;
  details?: TDetails;
  errorMessage?: string;
  /** The `file:line` at which the runner threw. */
  location?: string;
  /** Always measured: a value that the runner gives is replaced. */
  durationMs?: number;
  /** How many times it ran, under `--retries`. */
  attempts?: number;
  /** What the browser showed, if a check that used one did not pass. */
  evidence?: FailureEvidence;
};

export type RunnerContext = {
  region?: string;
  runId?: string;
  /** Aborts at the timeout, or when the caller has gone. */
  signal?: AbortSignal;
  /** Writes one JSON line. */
  log: (message: string, meta?: Record<string, unknown>) => void;
};

/**
 * Each parameter is a value type, or a schema type that stands for its parsed value. The two signatures let a runner
 * read its `input` as given, and a caller leave it out.
 */
export interface Runner<TInput = any, TOutput = any> {
  (ctx: RunnerContext, ...none: never[]): Promise<RunnerResult<Parsed<TOutput>>>;
  (ctx: RunnerContext, input: Parsed<TInput>): Promise<RunnerResult<Parsed<TOutput>>>;
}

export type RunRunnersOptions<TRunners extends readonly Runner[] = readonly Runner[]> = {
  runners: TRunners;
  region?: string;
  runId?: string;
  /** Milliseconds for each runner. Default: 30000. */
  timeout?: number;
};

type ResultOf<TRunner> = TRunner extends (...args: any[]) => Promise<{ status: RunStatus; details?: infer TDetails }>
  ? RunnerResult<unknown extends TDetails ? Record<string, unknown> : TDetails>
  : RunnerResult;

export type RunRunnersResult<TRunners extends readonly Runner[] = readonly Runner[]> = {
  region?: string;
  runId?: string;
  results: { -readonly [Index in keyof TRunners]: ResultOf<TRunners[Index]> };
};

export type RunnerSchemaInfo = {
  name: string;
  schema?: Schema;
  description?: string;
};

/** A name, or a name with input of its own. */
export type RunnerSelection = string | { name: string; input?: Record<string, unknown> };
