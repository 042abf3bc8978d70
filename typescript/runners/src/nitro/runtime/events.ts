// Turns the events of each major version of Nitro into Fetch requests, with the app's base URL taken off.
import { IncomingMessage, type ServerResponse } from "node:http";
import { bodyOf, disconnectOf } from "../../http/node-exchange.js";
import { type Service, serveHeld } from "./service.js";

interface Nitro2Event {
  method: string;
  headers: Headers;
  node: { req: IncomingMessage; res: ServerResponse };
}

interface H3 {
  getRequestURL(event: Nitro2Event): URL;
  getRequestWebStream(event: Nitro2Event): ReadableStream | undefined;
}

interface Nitro3Event {
  req: Request & { runtime?: { node?: { req: IncomingMessage; res?: ServerResponse } } };
}

export function forNitro2(service: Service, h3: H3): (event: Nitro2Event) => Promise<Response> {
  return (event) => {
    const { method, headers } = event;
    const { req, res } = event.node;
    const url = h3.getRequestURL(event).origin + req.url;
    const body = hasBody(method) ? (unreadBody(req, res) ?? h3.getRequestWebStream(event)) : undefined;
    const request = new Request(url, { method, headers, body, signal: disconnectOf(res), duplex: "half" });
    return serveHeld(service, request);
  };
}

export function forNitro3(service: Service, baseURL: string): (event: Nitro3Event) => Promise<Response> {
  const base = baseURL.replace(/\/$/, "");
  return ({ req }) => {
    const { method, headers } = req;
    const node = req.runtime?.node;
    // In Nitro 3.0.0 the request's own signal aborts as soon as the body has been read.
    const signal = node?.res ? disconnectOf(node.res) : req.signal;
    const url = new URL(req.url);
    if (url.pathname.startsWith(base)) url.pathname = url.pathname.slice(base.length);
    const request = new Request(url, { method, headers: [...headers], body: req.body, signal, duplex: "half" });
    return serveHeld(service, request);
  };
}

const hasBody = (method: string): boolean => method !== "GET" && method !== "HEAD";

/** The stream that h3 offers buffers without limit, so it serves only where there is no socket left to read. */
function unreadBody(req: IncomingMessage, res: ServerResponse): AsyncIterable<Uint8Array> | undefined {
  if (!(req instanceof IncomingMessage) || req.readableDidRead) return undefined;
  const { chunks, discardRest } = bodyOf(req);
  res.once("finish", discardRest);
  return chunks;
}
