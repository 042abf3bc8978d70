// What aborted runners leave behind. The engine asks for it right after the abort, if that was for a timeout.
import type { Returned } from "@runner-kit/native/types/runner";

export type Parting = Promise<Partial<Returned> | undefined>;

const partings = new Map<number, Parting>();

export function keepParting(callId: number, parting: Parting): void {
  partings.set(callId, parting);
  void parting.finally(() => setImmediate(() => partings.delete(callId)));
}

export function partingOf(callId: number): Parting | undefined {
  return partings.get(callId);
}
