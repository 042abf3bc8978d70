// A small shop to record tests against. It keeps everything in memory.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { findRoute } from "./routes.mjs";

const STYLESHEET = readFileSync(new URL("shop.css", import.meta.url));

/**
 * Serves the shop on loopback, on a free port unless one is given. `orders` grows as orders are placed, and a change to
 * `release` takes effect at once.
 */
export async function serveShop(port = 0) {
  const shop = { sessions: new Map(), orders: [], release: { isRedesigned: false, isCheckoutBroken: false } };
  const server = createServer((request, response) => reply(shop, request, response).catch(() => response.destroy()));
  await once(server.listen(port, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    orders: shop.orders,
    release: shop.release,
    close: () => server.close().closeAllConnections(),
  };
}

async function reply({ sessions, orders, release }, request, response) {
  const [path] = request.url.split("?");
  if (path === "/shop.css") return response.writeHead(200, { "content-type": "text/css" }).end(STYLESHEET);

  const cookies = new Map(request.headers.cookie?.split("; ").map((pair) => pair.split("=")));
  const route = findRoute(request.method, path);
  const outcome = route({
    orders,
    release,
    session: sessions.get(cookies.get("session")),
    hasConsented: cookies.has("consent"),
    form: new URLSearchParams(Buffer.concat(await request.toArray()).toString()),
  });

  if (outcome.session) {
    const id = randomUUID();
    sessions.set(id, outcome.session);
    response.setHeader("set-cookie", `session=${id}; Path=/; HttpOnly; SameSite=Lax`);
  }
  if (outcome.redirect) return response.writeHead(303, { location: outcome.redirect }).end();
  response.writeHead(outcome.status ?? 200, { "content-type": "text/html; charset=utf-8" }).end(String(outcome.page));
}
