// Mounts a Fetch-style handler on either major version of Nitro.
import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { bundleEngine, ownFile } from "./engine.js";
import { addPlugin, claim, type Nitro } from "./host.js";
import { CALLER_HEADER, describeCaller, openDepartures } from "./runtime/caller.js";

const H3 = "#runners/h3";

/**
 * Serves `prefix` and every path below it. `source` is a module whose default export is a
 * `(request) => Promise<Response>`; it is evaluated when the server starts.
 */
export function addRoutes(nitro: Nitro, prefix: string, source: string): void {
  bundleEngine(nitro);
  const handler = `#runners${prefix}`;
  if (!claim(nitro, handler)) return;
  if (nitro.options.dev && claim(nitro, "callers")) recordCallers(nitro);

  const { virtual, handlers, dev, baseURL } = nitro.options;
  const isVersion2 = nitro.meta?.majorVersion === 2;
  if (isVersion2 && claim(nitro, H3)) provideH3(nitro);
  virtual[`${handler}-service`] = source;
  virtual[handler] = [
    `import service from "${handler}-service";`,
    `import { behindDevServer } from ${ownFile("nitro/runtime/caller.js")};`,
    `import { forNitro2, forNitro3 } from ${ownFile("nitro/runtime/events.js")};`,
    isVersion2 ? `import { eventHandler, getRequestURL, getRequestWebStream } from "${H3}";` : "",
    `const serve = ${dev ? "behindDevServer(service)" : "service"};`,
    isVersion2
      ? "export default eventHandler(forNitro2(serve, { getRequestURL, getRequestWebStream }));"
      : `export default forNitro3(serve, ${JSON.stringify(baseURL)});`,
  ].join("\n");
  handlers.push({ route: prefix, handler }, { route: `${prefix}/**`, handler });
}

/** Calls `close()` of what is served at `prefix` when the server stops, which in dev is at every reload. */
export function closeWithServer(nitro: Nitro, prefix: string): void {
  const plugin = `#runners${prefix}-close`;
  if (!claim(nitro, plugin)) return;
  // A reload must not wait for a long job.
  const close = nitro.options.dev ? "void service.close()" : "service.close()";
  nitro.options.virtual[plugin] = `import service from "#runners${prefix}-service";
export default (app) => void app.hooks.hook("close", () => ${close});`;
  nitro.options.plugins.push(plugin);
}

/** The app may hold another major version of h3, so take the one that Nitro's own entry gets. */
function provideH3(nitro: Nitro): void {
  addPlugin(nitro, {
    name: "runners:h3",
    resolveId: {
      order: "pre",
      async handler(id) {
        return id === H3 ? this.resolve("h3", nitro.options.entry, { skipSelf: true }) : null;
      },
    },
  });
}

interface DevEvent {
  node: { req: IncomingMessage; res: ServerResponse };
  headers: Headers;
}

/** Runs in the dev server's front process, the only one that sees the caller leave, and its untouched headers. */
function recordCallers(nitro: Nitro): void {
  const departures = openDepartures();
  function record(event: DevEvent): void {
    const { req, res } = event.node;
    const id = randomUUID();
    res.once("close", () => res.writableEnded || departures.postMessage(id));
    const caller = describeCaller(id, req.headers);
    // Some versions proxy Node's request, others the Fetch one.
    req.headers[CALLER_HEADER] = caller;
    event.headers.set(CALLER_HEADER, caller);
  }
  // The mark is what `eventHandler` of h3 version 1 adds.
  const handler = Object.assign(record, { __is_handler__: true });
  nitro.options.devHandlers.unshift({ route: "", middleware: true, handler });
}
