// Small runners, and calls to the HTTP API in process or over loopback.
import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";

export const pass = async () => ({ name: "ok", status: "pass" });
export const echo = async ({ region, runId }, input) => ({ status: "pass", details: { input, region, runId } });
export const hang = () => new Promise(() => {});

/** The source of a function that reports its input, for runner files. */
export const ECHO = `async (ctx, input) => { "use runner"; return { status: "pass", details: { input } }; }`;

/** The source of an exported runner with this body. */
export const runnerSource = (name, body = "") =>
  `export async function ${name}(ctx, input) { "use runner"; ${body}; return { status: "pass" }; }\n`;

/** Calls a route of `target`: a Fetch handler, or the base URL of a server. A string `body` goes as it is. */
export async function call(target, route, { body, origin = "http://localhost", headers, ...init } = {}) {
  const isServer = typeof target === "string";
  const request = new Request(`${isServer ? target : origin}/api/runner/${route}`, {
    method: body === undefined ? "GET" : "POST",
    headers: { "content-type": "application/json", ...headers },
    body: typeof body === "string" ? body : JSON.stringify(body),
    ...init,
  });
  const response = await (isServer ? fetch : target)(request);
  const isJson = response.headers.get("content-type")?.startsWith("application/json");
  return {
    status: response.status,
    headers: response.headers,
    body: await (isJson ? response.json() : response.text()),
  };
}

export const execute = (target, body, options) => call(target, "execute", { body, ...options });

/** Serves a `node:http` listener on loopback until the current test ends, and gives its URL. */
export async function listen(listener) {
  const server = createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}
