import { type MonitoringOptions, monitoringOf } from "../orchestrator/monitoring.js";
import { announceDashboard, declareLocalToken } from "./dev-token.js";
import { addCatalog } from "./discovered.js";
import { ownFile } from "./engine.js";
import { defineModule, type NitroModule } from "./host.js";
import { checkPattern, checkText } from "./options.js";
import { addRoutes, closeWithServer } from "./routes.js";

/** The `orchestrator` key of the Nitro config. */
export interface OrchestratorModuleOptions extends MonitoringOptions {
  /** Each region's base URL. Outranks `PLAYWRIGHT_RUNNERS`. */
  runners?: Record<string, string>;
  /** Where local mode finds runners, relative to the project root. Replaces the default globs. */
  pattern?: string | string[];
}

// biome-ignore lint/suspicious/noTsIgnore: a project has only one of the two packages, or neither
// @ts-ignore
declare module "nitro/types" {
  interface NitroConfig {
    orchestrator?: OrchestratorModuleOptions;
  }
}

// biome-ignore lint/suspicious/noTsIgnore: as above
// @ts-ignore
declare module "nitropack/types" {
  interface NitroConfig {
    orchestrator?: OrchestratorModuleOptions;
  }
}

/** Serves the orchestrator under `/api/orchestrator`. */
const orchestratorModule: NitroModule = defineModule("runners/nitro-orchestrator", (nitro) => {
  const options = (nitro.options.orchestrator ?? {}) as OrchestratorModuleOptions;
  const { pattern, runners } = options;
  checkPattern("orchestrator.pattern", pattern);
  for (const [region, url] of Object.entries(runners ?? {})) checkText(`orchestrator.runners.${region}`, url);
  const source = `import catalog from ${addCatalog(nitro, pattern)};
import { serveOrchestrator, warnOfBadMonitors } from ${ownFile("orchestrator/handler.js")};
${declareLocalToken(nitro)}
const options = { ...JSON.parse(${JSON.stringify(JSON.stringify({ runners, ...monitoringOf(options) }))}), localToken };
export default warnOfBadMonitors(serveOrchestrator(catalog, options), options);`;
  addRoutes(nitro, "/api/orchestrator", source);
  closeWithServer(nitro, "/api/orchestrator");
  if (nitro.options.dev) announceDashboard(nitro);
});

export default orchestratorModule;
