import { announceDashboard, declareLocalToken } from "./dev-token.js";
import { addCatalog } from "./discovered.js";
import { ownFile } from "./engine.js";
import { defineModule, type NitroModule } from "./host.js";
import { checkPattern, checkText } from "./options.js";
import { addRoutes, closeWithServer } from "./routes.js";

/** The `orchestrator` key of the Nitro config. */
export interface OrchestratorModuleOptions {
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
  const { pattern, runners } = (nitro.options.orchestrator ?? {}) as OrchestratorModuleOptions;
  checkPattern("orchestrator.pattern", pattern);
  for (const [region, url] of Object.entries(runners ?? {})) checkText(`orchestrator.runners.${region}`, url);
  const source = `import catalog from ${addCatalog(nitro, pattern)};
import { serveOrchestrator } from ${ownFile("orchestrator/handler.js")};
${declareLocalToken(nitro)}
export default serveOrchestrator(catalog, {
  runners: ${JSON.stringify(runners)},
  localToken,
});`;
  addRoutes(nitro, "/api/orchestrator", source);
  closeWithServer(nitro, "/api/orchestrator");
  if (nitro.options.dev) announceDashboard(nitro);
});

export default orchestratorModule;
