// Nitro's dev server proxies each request to a worker, which hides the caller's leaving and may rewrite its
// host. The front process therefore records the caller in a header, and the worker undoes the hop.
import type { IncomingHttpHeaders } from "node:http";
import { BroadcastChannel } from "node:worker_threads";
import { type Service, serveHeld } from "./service.js";

export const CALLER_HEADER = "x-runners-caller";

interface Caller {
  id: string;
  headers: Record<string, string>;
}

const isRewrittenByProxy = (name: string): boolean => name === "host" || name.startsWith("x-forwarded-");

/** Carries the ids of callers who have left, since Nitro 3's proxy does not pass a disconnect on. */
export function openDepartures(): BroadcastChannel {
  return new BroadcastChannel("runners:departures").unref();
}

export function describeCaller(id: string, headers: IncomingHttpHeaders): string {
  const sent = Object.entries(headers).filter(([name]) => isRewrittenByProxy(name));
  return encodeURIComponent(JSON.stringify({ id, headers: Object.fromEntries(sent) }));
}

/** Hands `service` each request as the dev server received it. */
export function behindDevServer(service: Service): Service {
  const present = new Map<string, AbortController>();
  openDepartures().onmessage = (message) => present.get((message as MessageEvent).data)?.abort();

  return async (request) => {
    const record = request.headers.get(CALLER_HEADER);
    if (!record) return service(request);

    const caller: Caller = JSON.parse(decodeURIComponent(record));
    const kept = [...request.headers].filter(([name]) => name !== CALLER_HEADER && !isRewrittenByProxy(name));
    const headers = [...kept, ...Object.entries(caller.headers)];
    const departure = new AbortController();
    request.signal.addEventListener("abort", () => departure.abort());
    present.set(caller.id, departure);
    try {
      return await serveHeld(service, new Request(request, { headers, signal: departure.signal }));
    } finally {
      present.delete(caller.id);
    }
  };
}
