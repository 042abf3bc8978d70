// A loopback site whose pages report what happened to them, so that tests judge effects and not the runner's word.
import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";

// The request is synchronous so that a report arrives even when Chrome closes right after the step.
const PRELUDE = `<!doctype html><meta charset=utf-8><script>
function saw(what) { const r = new XMLHttpRequest(); r.open("POST", "/saw", false); r.send(String(what)); }
</script>`;

/**
 * Serves `site.pages` until the current test ends. Each path maps to HTML or to a `(request, response)` handler.
 *
 * - A page calls `saw(text)` to append to `site.seen`. `site.requests` lists the paths asked for.
 * - `OTHER` in HTML stands for `site.otherUrl`: the same server under a cross-site origin.
 * - `?delay=ms` slows any reply, `/events` is an event stream that stays open, and `/never` gets no reply.
 */
export async function serveSite(pages) {
  const site = { pages, seen: [], requests: [], url: "", otherUrl: "" };
  const server = createServer((request, response) => reply(site, request, response).catch(() => response.destroy()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  site.url = `http://127.0.0.1:${server.address().port}`;
  site.otherUrl = `http://localhost:${server.address().port}`;
  onTestFinished(() => server.close().closeAllConnections());
  return site;
}

/** A loopback address that refuses connections. */
export async function closedAddress() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return `http://127.0.0.1:${port}/`;
}

/** A page handler that answers with a status and headers. */
export function respond(status, headers = {}, body = "") {
  return (_request, response) => response.writeHead(status, headers).end(body);
}

/** A page handler that answers nobody until `count` requests wait, which only concurrent work can bring about. */
export function meetingPoint(count) {
  const waiting = [];
  return (_request, response) => {
    if (waiting.push(response) === count) for (const held of waiting.splice(0)) held.end();
  };
}

async function reply(site, request, response) {
  const { pathname, searchParams } = new URL(request.url, site.url);
  if (pathname === "/saw") {
    site.seen.push(Buffer.concat(await request.toArray()).toString());
    return response.end();
  }
  site.requests.push(pathname);
  if (searchParams.has("delay")) await sleep(Number(searchParams.get("delay")));
  if (pathname === "/never") return;
  if (pathname === "/events") return response.writeHead(200, { "content-type": "text/event-stream" }).write(":\n\n");

  const page = site.pages[pathname];
  if (typeof page === "function") return page(request, response);
  response.writeHead(page === undefined ? 404 : 200, { "content-type": "text/html", "cache-control": "no-store" });
  response.end(PRELUDE + (page ?? "<h1>Not found</h1>").replaceAll("OTHER", site.otherUrl));
}
