import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { fileURLToPath } from "node:url";
import type { Runner } from "@agent-runner/core";
import { getRequestListener } from "@hono/node-server";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import { secureHeaders } from "hono/secure-headers";
import { createStudioAPI } from "./api.js";
import { isLoopback, loopbackHost, requireToken } from "./guards.js";

export { createStudioAPI };

export interface StudioOptions {
  /** Default: 4000. With 0, any free port. */
  port?: number;
  /** Default: `localhost`. */
  hostname?: string;
  /** Required of every caller. Default: none on loopback. On any other address one is made, and printed. */
  token?: string;
  onReady?(url: string): void;
}

export interface Studio {
  url: string;
  /** For `Authorization: Bearer <token>`, if Studio asks for one. */
  token?: string;
  /** `url`, with the token if there is one. */
  signInUrl: string;
  app: Hono;
  /** Stops the server, and leaves the runner open. */
  close(): Promise<void>;
}

/** Serves the app and its API. Resolves once it is listening. */
export async function createStudio(runner: Runner, options: StudioOptions = {}): Promise<Studio> {
  const hostname = options.hostname || "localhost";
  const root = fileURLToPath(new URL("app", import.meta.url));
  const app = new Hono();
  const isLocal = isLoopback(hostname.toLowerCase());
  const givenToken = options.token?.trim();
  const token = givenToken || (isLocal ? undefined : randomUUID());
  if (isLocal) app.use(loopbackHost);
  const contentSecurityPolicy = { defaultSrc: ["'self'"], baseUri: ["'none'"], frameAncestors: ["'none'"] };
  app.use(secureHeaders({ contentSecurityPolicy, strictTransportSecurity: false }));
  if (token) app.use("/api/*", requireToken(token));
  app.route("/", createStudioAPI(runner));
  app.get("/assets/*", serveStatic({ root }), (c) => c.notFound());
  app.get("*", serveStatic({ root, path: "index.html" }));

  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  await once(server.listen(options.port ?? 4000, hostname), "listening");
  const url = `http://${isIPv6(hostname) ? `[${hostname}]` : hostname}:${(server.address() as AddressInfo).port}`;
  const signInUrl = token ? `${url}/#token=${encodeURIComponent(token)}` : url;
  if (token && !givenToken) console.error(`Sign in to Studio at ${signInUrl}`);
  options.onReady?.(url);
  const close = () => new Promise<void>((resolve) => server.close(() => resolve()).closeAllConnections());
  return { url, token, signInUrl, app, close };
}
