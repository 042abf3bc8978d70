// Adapts one of the engine's routers to the Fetch API.

import type { IncomingMessage } from "node:http";
import type { Incoming, Outgoing } from "@runner-kit/native/types/runner";
import type { Catalog } from "../catalog.js";
import { breakdown, Exchange, exchanges, type Router } from "./exchange.js";

/** Our own adapters give `peer`, and Hono's Node server gives `incoming`. */
export type Connection = { peer?: string; incoming?: IncomingMessage };
export type FetchHandler = (request: Request, connection?: Connection) => Promise<Response>;

/** By convention, for a client that left before its answer. */
const CLIENT_CLOSED = 499;

function peerOf(request: Request & { ip?: unknown }, connection: Connection | undefined): string | undefined {
  if (connection?.incoming?.socket) return connection.incoming.socket.remoteAddress ?? "unknown";
  // srvx, which h3 and Nitro serve through, puts the address on the request.
  return connection?.peer ?? (typeof request.ip === "string" ? request.ip : undefined);
}

/** Stops just past the limit. Cancelling might close the connection. */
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

export function fetchHandler(router: Router, catalog: Catalog): FetchHandler {
  const exchange = new Exchange(router, catalog);
  const handler: FetchHandler = async (request, connection) => {
    let outgoing: Outgoing;
    try {
      const { method, url, signal } = request;
      const incoming: Incoming = { method, url, headers: [...request.headers], peer: peerOf(request, connection) };
      outgoing = await exchange.answer(incoming, await readBody(request, exchange.maxBodyBytes), { signal });
    } catch (error) {
      outgoing = breakdown(error, request?.signal?.aborted ? CLIENT_CLOSED : undefined);
    }
    return new Response(outgoing.body, outgoing);
  };
  exchanges.set(handler, exchange);
  return handler;
}
