// A virtual module whose default export is the catalog of the project's runners, found anew by every build.
import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import type { RunnerFile } from "@runner-kit/native/types/runner";
import { findRunnerFiles, type SearchOptions } from "../discovery.js";
import { RunnerConfigError } from "../errors.js";
import { bundleEngine, ownFile } from "./engine.js";
import { addPlugin, claim, type Nitro } from "./host.js";
import { watchDiscovery } from "./watch.js";

/** Gives the module's import specifier, for generated code. Callers with the same patterns share one module. */
export function addCatalog(nitro: Nitro, patterns?: string | string[]): string {
  bundleEngine(nitro);
  const key = createHash("sha256")
    .update(JSON.stringify([patterns].flat()))
    .digest("hex");
  const specifier = `#runners/catalog-${key.slice(0, 8)}`;
  if (claim(nitro, specifier)) provideCatalog(nitro, specifier, { root: nitro.options.rootDir, patterns });
  return JSON.stringify(specifier);
}

function provideCatalog(nitro: Nitro, specifier: string, search: SearchOptions): void {
  const moduleId = `\0${specifier.slice(1)}`;
  const noteBuild = nitro.options.dev ? watchDiscovery(nitro, search) : undefined;
  let files = new Map<string, RunnerFile>();

  addPlugin(nitro, {
    name: "runners:catalog",
    // Bundlers warn that they drop a directive, and this one has done its work by then.
    onLog: (_level, { code, message }) => code !== "MODULE_LEVEL_DIRECTIVE" || !message.includes("use runner"),
    async buildStart() {
      const discovery = findRunnerFiles(search);
      await noteBuild?.(discovery);
      const found = await discovery;
      files = new Map(found.files.map((file) => [file.path, file]));
      if (files.size === 0) nitro.logger.warn(`No runners found in ${found.patterns.join(", ")}`);
    },
    resolveId: {
      order: "pre",
      handler: async (id) => (id === specifier ? { id: moduleId } : files.has(id) ? { id } : null),
    },
    // Not a transform: Rollup caches those by source text, and could keep an appendix that is out of date.
    load: {
      order: "pre",
      async handler(id) {
        if (id === moduleId) return catalogSource([...files.values()], nitro.options.dev);
        const file = files.get(id);
        if (!file) return null;
        this.addWatchFile(id);
        return `${await readFile(id, "utf8")}\n${file.appendix}`;
      },
    },
  });
}

/** Runner files are imported on first use, so one that throws cannot take the app's own routes down. */
function catalogSource(files: RunnerFile[], isDev: boolean): string {
  const entries = files.map(({ path, runners, recording }) => {
    if (!recording) return `...runnersOf(${JSON.stringify(runners)}, await import(${JSON.stringify(path)}))`;
    const { source, hasInlineSecrets } = recording;
    if (hasInlineSecrets && !isDev) {
      const advice = "Replace each with {{secret.NAME}}, and remove `inline_secrets` from its header";
      throw new RunnerConfigError(`${path} holds passwords, which would be built into the output. ${advice}`);
    }
    const test = isDev ? { path } : { path: basename(path), source };
    // Nitro replaces text such as `process.env.NODE_ENV` even inside strings.
    const packed = Buffer.from(JSON.stringify([runners[0], test])).toString("base64");
    return `recordedRunner(...JSON.parse(Buffer.from("${packed}", "base64").toString()))`;
  });
  return `import { recordedRunner } from ${ownFile("recorded.js")};
import { localCatalog, runnersOf } from ${ownFile("catalog.js")};
export default localCatalog(async () => new Map([${entries.join(",\n")}]));`;
}
