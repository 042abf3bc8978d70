import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { availableParallelism } from "node:os";
import type { RunnersConfig } from "../config.js";
import { NoRunnersFoundError } from "../errors.js";
import { serveCatalog } from "../http/handler.js";
import { toNodeListener } from "../http/node-listener.js";
import { exitOnSignals } from "./exit.js";
import { openProject } from "./pool.js";

type ServeFlags = { port: number; host: string; region?: string; config?: string };

export async function serve(flags: ServeFlags): Promise<void> {
  exitOnSignals();
  // More than may execute at once, which leaves room to validate the requests that wait.
  const { files, patterns, config, catalog } = await openProject(flags.config, 4 * availableParallelism() + 1);
  if (!files.length) throw new NoRunnersFoundError(patterns);
  const { region, timeout }: RunnersConfig = JSON.parse(config);
  const handler = serveCatalog(catalog, { region: flags.region ?? process.env.RUNNER_REGION ?? region, timeout });

  // Loaded here, so that the other commands do not pay for it.
  const server = process.getBuiltinModule("node:http").createServer(toNodeListener(handler));
  await once(server.listen(flags.port, flags.host), "listening");
  const { port } = server.address() as AddressInfo;
  const url = `http://${flags.host.includes(":") ? `[${flags.host}]` : flags.host}:${port}`;
  process.stdout.write(`Serving runners at ${url}\nAPI reference: ${url}/api/runner/docs\n`);
}
