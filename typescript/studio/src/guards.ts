import { isIPv4 } from "node:net";
import type { MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { timingSafeEqual } from "hono/utils/buffer";

export const isLoopback = (host: string): boolean =>
  ["localhost", "::1", "[::1]"].includes(host) || (isIPv4(host) && host.startsWith("127."));

/** Another site's page must not run the user's tools. */
export const ownOrigin: MiddlewareHandler = async (c, next) => {
  const origin = c.req.header("origin");
  if (origin === undefined || (URL.canParse(origin) && new URL(origin).host === new URL(c.req.url).host)) return next();
  return c.json({ error: `Requests from the origin ${origin} are refused` }, 403);
};

/** A name that another site has pointed at loopback passes for the same origin, so the name is checked too. */
export const loopbackHost: MiddlewareHandler = async (c, next) => {
  const { hostname } = new URL(c.req.url);
  return isLoopback(hostname) ? next() : c.json({ error: `Requests for the host ${hostname} are refused` }, 403);
};

export function requireToken(token: string): MiddlewareHandler {
  return async (c, next) => {
    const sent = /^bearer +(.+)$/i.exec(c.req.header("authorization") ?? "")?.[1];
    if (sent && (await timingSafeEqual(token, sent))) return next();
    const error = "Studio needs its token. Open its sign-in address, which ends in #token=…";
    return c.json({ error }, 401, { "www-authenticate": "Bearer" });
  };
}

const limit = bodyLimit({
  maxSize: 4 * 1024 * 1024,
  onError: (c) => c.json({ error: "The request body is larger than 4 MiB" }, 413),
});

export const smallBody: MiddlewareHandler = (c, next) => {
  const { url, method, headers } = c.req.raw;
  if (!headers.has("content-length") && c.req.raw.body) {
    // `bodyLimit` copies a request of unknown length, which fails on the stand-in that Hono's Node server makes.
    const { body, signal } = c.req.raw;
    c.req.raw = new Request(url, { method, headers, body, signal, duplex: "half" });
    // Once collected, it would no longer pass its signal on to that copy.
    c.set("uncopiedRequest", c.req.raw);
  }
  return limit(c, next);
};
