import type { IncomingMessage, ServerResponse } from "node:http";
import { messageOf } from "@runner-kit/internal/values";
import native from "@runner-kit/native";
import type { FetchHandler } from "./fetch.js";
import { bodyOf, disconnectOf } from "./node-exchange.js";

/** Express strips the mount path from `url`, and its parsers may have read the body. */
type NodeRequest = IncomingMessage & { originalUrl?: string; body?: unknown };

function parsedBody({ body }: NodeRequest): string | Buffer | undefined {
  return typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body);
}

function toRequest(incoming: NodeRequest, chunks: AsyncIterable<Uint8Array>, signal: AbortSignal): Request {
  const { method = "GET", headers, originalUrl, url = "/" } = incoming;
  const { origin } = new URL(`http://${headers.host ?? headers[":authority"] ?? "localhost"}`);
  const path = originalUrl ?? url;
  const body = incoming.readableEnded ? parsedBody(incoming) : chunks;
  return new Request(path.startsWith("/") ? origin + path : path, {
    method,
    headers: Object.entries(headers).flatMap(([name, value]) => (name.startsWith(":") ? [] : [[name, String(value)]])),
    body: method === "GET" || method === "HEAD" ? undefined : body,
    duplex: "half",
    signal,
  });
}

async function respond(handler: FetchHandler, incoming: NodeRequest, outgoing: ServerResponse): Promise<void> {
  const { chunks, discardRest } = bodyOf(incoming);
  let request: Request | undefined;
  // Naming the request here keeps it, and so the link to its signal, from being collected.
  outgoing.once("close", () => request);
  let response: Response | Promise<Response>;
  try {
    request = toRequest(incoming, chunks, disconnectOf(outgoing));
  } catch (error) {
    response = Response.json(
      { code: "BAD_REQUEST", message: `${native.INVALID_REQUEST}: ${messageOf(error)}` },
      { status: 400 },
    );
  }
  response ??= handler(request as Request, { peer: incoming.socket.remoteAddress ?? "unknown" });
  response = await response;
  const body = Buffer.from(await response.arrayBuffer());
  for (const [name, value] of response.headers) outgoing.appendHeader(name, value);
  outgoing.statusCode = response.status;
  outgoing.end(body);
  discardRest();
}

/** Adapts a Fetch handler to `node:http` and Express. */
export function toNodeListener(
  handler: (request: Request) => Promise<Response>,
): (request: IncomingMessage, response: ServerResponse) => void {
  return (incoming, outgoing) => {
    respond(handler, incoming, outgoing).catch((error: Error) => outgoing.destroy(error));
  };
}
