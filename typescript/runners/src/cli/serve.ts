import { once } from "node:events";
import type { RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { availableParallelism, hostname } from "node:os";
import { fromJson } from "@runner-kit/internal/json";
import { dashboardAddress, localTokenOf } from "../http/access.js";
import { serveCatalog } from "../http/handler.js";
import { toNodeListener } from "../http/node-listener.js";
import { serveOrchestrator } from "../orchestrator/handler.js";
import { exitOnSignals } from "./exit.js";
import { openProject, orchestratorOptionsOf } from "./project.js";

type ServeFlags = { port: number; host: string; region?: string; config?: string; store?: string; monitors?: boolean };

export async function serve(flags: ServeFlags): Promise<void> {
  let drain = async (): Promise<unknown> => undefined;
  exitOnSignals(() => drain());
  // More than requests and jobs may use at once, which leaves room to validate those that wait.
  const { files, patterns, config, catalog } = await openProject(flags.config, 6 * availableParallelism() + 1);
  // An orchestrator of regions needs no runners of its own.
  if (!files.length) console.warn(`warning: no runners found in ${patterns.join(", ")}`);
  const { region, timeout } = fromJson(config);
  const localToken = localTokenOf(process.cwd());
  const ownRegion = flags.region ?? (process.env.RUNNER_REGION || undefined);
  const runners = serveCatalog(catalog, {
    region: ownRegion ?? region,
    timeout,
    localToken,
  });
  const options = orchestratorOptionsOf(config);
  // One project is deployed to every region, and each would otherwise send the same alerts.
  const leavesMonitors = !!ownRegion && !flags.monitors && !!options.monitors?.length;
  if (leavesMonitors)
    console.warn(`As the region ${ownRegion}, this server keeps no monitors. Give --monitors if it should.`);
  const orchestrator = serveOrchestrator(catalog, {
    ...options,
    ...(leavesMonitors && { monitors: [], alerts: [] }),
    store: flags.store,
    hasProbes: true,
    localToken,
  });
  await orchestrator.ready();

  const [toRunners, toOrchestrator] = [toNodeListener(runners), toNodeListener(orchestrator)];
  const route: RequestListener = (request, response) =>
    (URL.parse(request.url ?? "", "http://localhost")?.pathname.startsWith("/api/runner") ? toRunners : toOrchestrator)(
      request,
      response,
    );
  // Loaded here, so that the other commands do not pay for it.
  const server = process.getBuiltinModule("node:http").createServer(route);
  await once(server.listen(flags.port, flags.host), "listening");
  drain = () => {
    // A kept-alive connection falls idle only once its request is answered.
    setInterval(() => server.closeIdleConnections(), 50);
    return Promise.all([orchestrator.close(), once(server.close(), "close")]);
  };

  const { port } = server.address() as AddressInfo;
  const url = `http://${flags.host.includes(":") ? `[${flags.host}]` : flags.host}:${port}`;
  orchestrator.noteOwnUrl(url.replace(/0\.0\.0\.0|\[::\]/, hostname()));
  const lines = [
    `Serving runners at ${url}`,
    `Dashboard: ${dashboardAddress(url, localToken)}`,
    `API references: ${url}/api/runner/docs, ${url}/api/orchestrator/docs`,
  ];
  process.stdout.write(`${lines.join("\n")}\n`);
}
