import type { IncomingMessage, ServerResponse } from "node:http";
import { messageOf } from "@runner-kit/internal/values";
import native from "@runner-kit/native";
import type { Incoming, Outgoing } from "@runner-kit/native/types/runner";
import { breakdown, type Exchange, exchanges, refusal } from "./exchange.js";
import type { FetchHandler } from "./fetch.js";
import { bodyOf, disconnectOf, onDisconnect } from "./node-exchange.js";

/** Express strips the mount path from `url`, and its parsers may have read the body. */
type NodeRequest = IncomingMessage & { originalUrl?: string; body?: unknown };

function parsedBody({ body }: NodeRequest): Buffer {
  return Buffer.isBuffer(body) ? body : Buffer.from(typeof body === "string" ? body : (JSON.stringify(body) ?? ""));
}

function headOf({ method = "GET", headers, originalUrl, url = "/", socket }: NodeRequest): Incoming {
  const { origin } = new URL(`http://${headers.host ?? headers[":authority"] ?? "localhost"}`);
  const path = originalUrl ?? url;
  return {
    method,
    url: path.startsWith("/") ? origin + path : path,
    headers: Object.entries(headers).flatMap(([name, value]) => (name.startsWith(":") ? [] : [[name, String(value)]])),
    peer: socket.remoteAddress ?? "unknown",
  };
}

function invalid(error: unknown): Outgoing {
  return refusal(400, { code: "BAD_REQUEST", message: `${native.INVALID_REQUEST}: ${messageOf(error)}` });
}

function send(
  outgoing: ServerResponse,
  status: number,
  headers: Iterable<[string, string]>,
  body: string | Buffer,
): void {
  for (const [name, value] of headers) outgoing.appendHeader(name, value);
  outgoing.statusCode = status;
  outgoing.end(body);
}

/** What comes past the limit is dropped, so that the client gets to read the refusal. */
function readBody(incoming: IncomingMessage, limit: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    const end = (): void => resolve(Buffer.concat(chunks.splice(0)));
    incoming.on("error", reject).on("end", end);
    incoming.resume().on("data", (chunk: Buffer) => {
      if (size > limit) return;
      chunks.push(chunk);
      size += chunk.length;
      if (size > limit) end();
    });
  });
}

async function askEngine(exchange: Exchange, incoming: NodeRequest, outgoing: ServerResponse): Promise<void> {
  const body = incoming.readableEnded ? parsedBody(incoming) : await readBody(incoming, exchange.maxBodyBytes);
  let answer: Outgoing;
  try {
    const onStart = (cancel: () => void): void => onDisconnect(outgoing, cancel);
    answer = await exchange.answer(headOf(incoming), body, { onStart }).catch(breakdown);
  } catch (error) {
    answer = invalid(error);
  }
  send(outgoing, answer.status, answer.headers, answer.body);
}

async function askHandler(handler: FetchHandler, incoming: NodeRequest, outgoing: ServerResponse): Promise<void> {
  const { chunks, discardRest } = bodyOf(incoming);
  let request: Request;
  try {
    const { method, url, headers } = headOf(incoming);
    const content = incoming.readableEnded ? parsedBody(incoming) : chunks;
    const body = method === "GET" || method === "HEAD" ? undefined : content;
    request = new Request(url, { method, headers, body, duplex: "half", signal: disconnectOf(outgoing) });
  } catch (error) {
    const { status, headers, body } = invalid(error);
    send(outgoing, status, headers, body);
    return discardRest();
  }
  // Naming the request here keeps it, and so the link to its signal, from being collected.
  outgoing.once("close", () => request);
  const response = await handler(request, { peer: incoming.socket.remoteAddress ?? "unknown" });
  send(outgoing, response.status, response.headers, Buffer.from(await response.arrayBuffer()));
  discardRest();
}

/** Adapts a Fetch handler to `node:http` and Express. */
export function toNodeListener(
  handler: (request: Request) => Promise<Response>,
): (request: IncomingMessage, response: ServerResponse) => void {
  const exchange = exchanges.get(handler);
  return (incoming, outgoing) => {
    const answered = exchange ? askEngine(exchange, incoming, outgoing) : askHandler(handler, incoming, outgoing);
    answered.catch((error: Error) => outgoing.destroy(error));
  };
}
