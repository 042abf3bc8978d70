// What aborted runners leave behind. The engine asks for it right after the abort, if that was for a timeout.
import type { Returned } from "@runner-kit/native/types/runner";

export type LateEvidence = Promise<Partial<Returned> | undefined>;

const pending = new Map<number, LateEvidence>();

export function keepLateEvidence(callId: number, lateEvidence: LateEvidence): void {
  pending.set(callId, lateEvidence);
  void lateEvidence.finally(() => setImmediate(() => pending.delete(callId)));
}

export function lateEvidenceOf(callId: number): LateEvidence | undefined {
  return pending.get(callId);
}
