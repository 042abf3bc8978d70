// The project's local token, which makes a caller of `nitro dev` trusted.
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { Server as HttpServer } from "node:http";
import { Server as HttpsServer } from "node:https";
import { isIPv6, type Server } from "node:net";
import { dashboardAddress, localTokenOf } from "../http/access.js";
import { ownFile } from "./engine.js";
import { claim, type Nitro } from "./host.js";

const LISTENING = "tracing:net.server.listen:asyncEnd";

/** Source that declares `localToken`. It holds only the project's path, since others may read a bundle. */
export function declareLocalToken(nitro: Nitro): string {
  const { dev, rootDir } = nitro.options;
  if (!dev) return "const localToken = undefined;";
  if (claim(nitro, "token") && localTokenOf(rootDir)) {
    nitro.logger.info("To be trusted by the runners' API, send the token in .runners/token");
  }
  return `import { localTokenOf } from ${ownFile("http/access.js")};
const localToken = localTokenOf(${JSON.stringify(rootDir)});`;
}

/** Nitro does not tell a module where it listens, but Node does. */
export function announceDashboard(nitro: Nitro): void {
  const { rootDir, baseURL } = nitro.options;
  function announce(message: unknown): void {
    const { server } = message as { server: Server };
    const place = server.address();
    // Plain sockets are opened first, in search of a free port.
    const scheme = server instanceof HttpsServer ? "https" : server instanceof HttpServer && "http";
    if (!scheme || !place || typeof place === "string") return;
    stop();
    const address = ["::", "0.0.0.0"].includes(place.address) ? "localhost" : place.address;
    const origin = `${scheme}://${isIPv6(address) ? `[${address}]` : address}:${place.port}`;
    nitro.logger.info(`Dashboard: ${dashboardAddress(origin + baseURL.replace(/\/$/, ""), localTokenOf(rootDir))}`);
  }
  // Not at once: a channel that loses its last subscriber while it publishes may throw.
  const stop = (): void => queueMicrotask(() => unsubscribe(LISTENING, announce));
  subscribe(LISTENING, announce);
  nitro.hooks.hook("close", stop);
}
