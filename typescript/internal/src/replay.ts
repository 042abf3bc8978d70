// Runs a recording or a replay for a program, with no streams involved.
import native from "@runner-kit/native";
import type { Case, Envelope, Output, RunnerError } from "@runner-kit/native/types/replay";
import { fromJson, toJson } from "./json.js";

export type Invocation = native.Work;

export interface AgentOptions {
  /** `<provider>/<model>`. Without it no model is called. */
  agent?: string;
  /** The base URL of the provider's API, such as `http://localhost:11434/v1`. */
  agentUrl?: string;
  /** Tool calls for one task. Default: 40. */
  maxSteps?: number;
}

/** Work that could not start, or a recording that was given up. */
export class ReplayError extends Error {
  override name = "ReplayError";

  constructor(
    readonly code: RunnerError["class"] | "aborted",
    message: string,
  ) {
    super(message);
  }
}

export function startSession(invocation: Invocation & AgentOptions): native.ReplaySession {
  const { agent } = invocation;
  return new native.ReplaySession(toJson(invocation), agent === undefined ? null : toJson({ ...invocation, agent }));
}

export async function* outputOf(session: native.ReplaySession): AsyncGenerator<Output> {
  for (let batch = await session.next(); batch !== null; batch = await session.next()) yield* fromJson(batch);
}

/** Nobody but the agent, if there is one, answers a pause. */
export async function runUnattended(
  invocation: Invocation & AgentOptions,
  signal?: AbortSignal,
): Promise<{ envelopes: Envelope[]; cases: Case[] }> {
  signal?.throwIfAborted();
  const session = startSession(invocation);
  const interrupt = (): void => session.interrupt();
  signal?.addEventListener("abort", interrupt);
  const [envelopes, cases]: [Envelope[], Case[]] = [[], []];
  await session.endInput();
  for await (const output of outputOf(session)) {
    if (output.kind === "line") envelopes.push(JSON.parse(output.json));
    else if (output.kind === "case") cases.push(output.case);
  }
  signal?.removeEventListener("abort", interrupt);
  await session.outcome();
  signal?.throwIfAborted();
  const refusal = envelopes.find((envelope) => envelope.type === "runner_error")?.error;
  if (refusal) throw new ReplayError(refusal.class, refusal.detail);
  return { envelopes, cases };
}
