import { declareLocalToken } from "./dev-token.js";
import { addCatalog } from "./discovered.js";
import { ownFile } from "./engine.js";
import { defineModule, type NitroModule } from "./host.js";
import { checkPattern, checkText } from "./options.js";
import { addRoutes } from "./routes.js";

/** The `runners` key of the Nitro config. */
export interface ModuleOptions {
  /** Where to find runners, relative to the project root. Replaces the default globs. */
  pattern?: string | string[];
  /** The region that this server reports. `RUNNER_REGION` outranks it. */
  region?: string;
}

// biome-ignore lint/suspicious/noTsIgnore: a project has only one of the two packages, or neither
// @ts-ignore
declare module "nitro/types" {
  interface NitroConfig {
    runners?: ModuleOptions;
  }
}

// biome-ignore lint/suspicious/noTsIgnore: as above
// @ts-ignore
declare module "nitropack/types" {
  interface NitroConfig {
    runners?: ModuleOptions;
  }
}

/** Serves the project's runners under `/api/runner`. */
const runnersModule: NitroModule = defineModule("runners/nitro", (nitro) => {
  const { pattern, region } = (nitro.options.runners ?? {}) as ModuleOptions;
  checkPattern("runners.pattern", pattern);
  checkText("runners.region", region);
  const source = `import catalog from ${addCatalog(nitro, pattern)};
import { serveCatalog } from ${ownFile("http/handler.js")};
${declareLocalToken(nitro)}
export default serveCatalog(catalog, {
  region: process.env.RUNNER_REGION || ${JSON.stringify(region)},
  localToken,
});`;
  addRoutes(nitro, "/api/runner", source);
});

export default runnersModule;
