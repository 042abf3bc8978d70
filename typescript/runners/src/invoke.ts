// Calls one runner, and tells the engine what came of it.
import type { OpenCall } from "@runner-kit/internal/open-call";
import { messageOf } from "@runner-kit/internal/values";
import type { Call, Outcome, Returned } from "@runner-kit/native/types/runner";
import { keepLateEvidence } from "./late-evidence.js";
import { createLog } from "./log.js";
import { contextIn, currentScope, Scope, scopeOf, withinIfAsked } from "./scope.js";
import { explainThrown, locationOf } from "./thrown.js";
import type { RunnerContext } from "./types.js";

export interface Invocation {
  run(ctx: RunnerContext): unknown;
  /** How `details` crosses to the engine. Default: as JSON. */
  encode?(details: unknown, scope: Scope): string | undefined;
  /** Given the clean-up of a runner that was aborted. */
  onAbort?(closed: Promise<void>): void;
}

/** A signal costs more than all else in a context, and few runners read it. */
const LAZY_SIGNAL: PropertyDescriptor & ThisType<RunnerContext> = {
  enumerable: true,
  configurable: true,
  get() {
    return scopeOf(this)?.call?.signal;
  },
  set(value: unknown) {
    Object.defineProperty(this, "signal", { value, writable: true });
  },
};

export async function invoke(call: Call, open: OpenCall, { run, encode, onAbort }: Invocation): Promise<Outcome> {
  // A stranger's runner that runs others passes its restriction on.
  const scope = new Scope(open, call.proxy ?? currentScope()?.proxy, performance.now() + call.timeout, call.trace);
  open.onAbort = () => {
    if (scope.readEvidence) keepLateEvidence(call.id, scope.takeEvidence());
    const closed = scope.end();
    onAbort?.(closed);
  };
  const ctx = Object.defineProperty(contextIn(scope, createLog(call, scope)), "signal", LAZY_SIGNAL);
  if (call.region !== undefined) ctx.region = call.region;
  if (call.runId !== undefined) ctx.runId = call.runId;
  try {
    const value = await withinIfAsked(scope, () => run(ctx));
    const outcome = describe(value, encode ? (details) => encode(details, scope) : JSON.stringify);
    if (!scope.secrets || !("returned" in outcome)) return outcome;
    const { returned } = outcome;
    const wantsEvidence = returned.status !== "pass" && !returned.evidence;
    return { returned: { ...returned, ...(wantsEvidence ? await scope.takeEvidence() : { secrets: scope.secrets }) } };
  } catch (thrown) {
    return { returned: { ...describeThrown(thrown), ...(await scope.takeEvidence()) } };
  } finally {
    if (scope.resources.size) await scope.end();
    scope.hasEnded = true;
  }
}

export function describeThrown(thrown: unknown): Returned {
  return { status: "error", errorMessage: explainThrown(thrown), location: locationOf(thrown) };
}

function describe(value: unknown, encode: (details: unknown) => string | undefined): Outcome {
  if (value === null || value === undefined) return { notAnObject: String(value) };
  if (typeof value !== "object") return { notAnObject: `a ${typeof value}` };
  const { name, status, errorMessage, details, evidence } = value as Record<string, unknown>;
  const returned: Returned = {
    name: typeof name === "string" ? name : undefined,
    status: typeof status === "string" ? status : `(${typeof status})`,
    errorMessage: errorMessage === undefined || errorMessage === null ? undefined : explainThrown(errorMessage),
  };
  try {
    if (details !== undefined) returned.details = encode(details);
    if (Array.isArray(Object(evidence).consoleErrors)) returned.evidence = evidence;
  } catch (error) {
    returned.unserialisable = messageOf(error);
  }
  return { returned };
}
