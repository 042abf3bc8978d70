// Adapts one of the engine's routers to the Fetch API.

import type { IncomingMessage } from "node:http";
import { toJson } from "@runner-kit/internal/json";
import { runTask } from "@runner-kit/internal/task";
import { messageOf } from "@runner-kit/internal/values";
import type native from "@runner-kit/native";
import type { Incoming, Request as RunnerRequest } from "@runner-kit/native/types/runner";
import type { Catalog, ParsedInputs } from "../catalog.js";
import { ExecutionError } from "../errors.js";

/** Our own adapters give `peer`, and Hono's Node server gives `incoming`. */
export type Connection = { peer?: string; incoming?: IncomingMessage };
export type FetchHandler = (request: Request, connection?: Connection) => Promise<Response>;

/** By convention, for a client that left before its answer. */
const CLIENT_CLOSED = 499;
/** Parsed inputs take many times their size. Those of a larger request are parsed again, and not kept while it waits. */
const MAX_KEPT_BYTES = 4096;

function peerOf(request: Request & { ip?: unknown }, connection: Connection | undefined): string | undefined {
  if (connection?.incoming?.socket) return connection.incoming.socket.remoteAddress ?? "unknown";
  // srvx, which h3 and Nitro serve through, puts the address on the request.
  return connection?.peer ?? (typeof request.ip === "string" ? request.ip : undefined);
}

/** Stops just past the limit, which is enough for the engine to refuse. Cancelling might close the connection. */
async function readBody(request: Request, limit: number): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  const reader = request.body?.getReader();
  for (let size = 0; reader && size <= limit; ) {
    const { value } = await reader.read();
    if (!value) break;
    chunks.push(value);
    size += value.length;
  }
  return chunks.length === 1 ? (chunks[0] as Uint8Array) : Buffer.concat(chunks);
}

export function fetchHandler(api: Pick<native.RunnerApi, "handle" | "maxBodyBytes">, catalog: Catalog): FetchHandler {
  const { maxBodyBytes } = api;
  return async (request, connection) => {
    try {
      const { method, url, signal } = request;
      const incoming: Incoming = { method, url, headers: [...request.headers], peer: peerOf(request, connection) };
      const content = await readBody(request, maxBodyBytes);
      const parsed: ParsedInputs | undefined = content.length <= MAX_KEPT_BYTES ? new Map() : undefined;
      const { status, headers, body } = await runTask((tasks) => api.handle(tasks, toJson(incoming), content), {
        answer: (asked: RunnerRequest, call) => catalog(asked, call, parsed),
        signal,
      });
      return new Response(body, { status, headers });
    } catch (error) {
      const { code, message, data } = new ExecutionError(messageOf(error));
      return Response.json({ code, message, data }, { status: request?.signal?.aborted ? CLIENT_CLOSED : 500 });
    }
  };
}
