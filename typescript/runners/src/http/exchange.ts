// Passes one request to one of the engine's routers, whichever kind of server it came from.
import { toJson } from "@runner-kit/internal/json";
import { runTask, type TaskHost } from "@runner-kit/internal/task";
import { messageOf } from "@runner-kit/internal/values";
import type native from "@runner-kit/native";
import type { Incoming, Outgoing, Request } from "@runner-kit/native/types/runner";
import type { Catalog, ParsedInputs } from "../catalog.js";
import { ExecutionError } from "../errors.js";

/** Parsed inputs take many times their size. Those of a larger request are parsed again, and not kept while it waits. */
const MAX_KEPT_BYTES = 4096;

export type Router = Pick<native.RunnerApi, "handle" | "maxBodyBytes">;

export class Exchange {
  readonly maxBodyBytes: number;

  constructor(
    private readonly router: Router,
    private readonly catalog: Catalog,
  ) {
    this.maxBodyBytes = router.maxBodyBytes;
  }

  /** A body may be cut off just past the limit, which is enough for the engine to refuse it. */
  answer(incoming: Incoming, body: Uint8Array, { signal, onStart }: TaskHost): Promise<Outgoing> {
    const parsed: ParsedInputs | undefined = body.length <= MAX_KEPT_BYTES ? new Map() : undefined;
    return runTask((tasks) => this.router.handle(tasks, toJson(incoming), body), {
      answer: (asked: Request, call) => this.catalog(asked, call, parsed),
      signal,
      onStart,
    });
  }
}

export function refusal(status: number, error: { code: string; message: string; data?: unknown }): Outgoing {
  const { code, message, data } = error;
  return { status, headers: [["content-type", "application/json"]], body: JSON.stringify({ code, message, data }) };
}

export function breakdown(error: unknown, status = 500): Outgoing {
  return refusal(status, new ExecutionError(messageOf(error)));
}

/** Of each Fetch handler that does nothing but ask the engine. A Node server needs no Fetch objects for those. */
export const exchanges = new WeakMap<object, Exchange>();
