import { type AgentOptions, ReplayError, runUnattended } from "@runner-kit/internal/replay";
import type { Case, RecordOptions as Recording, RunOptions, Saved, Timeline } from "@runner-kit/native/types/replay";

type Shared = AgentOptions & { signal?: AbortSignal };

export type RecordOptions = Omit<Recording, "heal" | "evidence"> & Shared & { agent: string };
export type RecordResult = Saved & { verified: boolean };

export type ReplayOptions = Omit<RunOptions, "testFiles" | "workers" | "shard" | "watch" | "evidence"> & Shared;
export type ReplayResult = Omit<Case, "details" | "region"> & { details: Timeline };

/** Has an agent record a test, headless unless told otherwise. Rejects if nothing was saved. */
export async function record({ signal, ...options }: RecordOptions): Promise<RecordResult> {
  if (!options.agent) throw new ReplayError("usage_error", "record needs an `agent`, as <provider>/<model>");
  const { envelopes } = await runUnattended({ headless: true, ...options, command: "record" }, signal);
  const saved = envelopes.find((envelope) => envelope.type === "record_complete");
  const reason = envelopes.find((envelope) => envelope.type === "agentic_aborted")?.reason;
  if (!saved) throw new ReplayError("aborted", reason ?? "Nothing was recorded");
  const { type: _, ...result } = saved;
  return result as RecordResult;
}

/** Replays one test file, headless unless told otherwise. A test that fails is a result; one that cannot start rejects. */
export async function replay(file: string, { signal, ...options }: ReplayOptions = {}): Promise<ReplayResult> {
  const invocation = { headless: true, ...options, testFiles: [file], evidence: true };
  const { cases } = await runUnattended({ ...invocation, command: "run" }, signal);
  if (cases.length !== 1) throw new ReplayError("usage_error", `${file} holds ${cases.length} tests; give one file`);
  return cases[0] as ReplayResult;
}
