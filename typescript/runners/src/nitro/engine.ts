// Gets our JavaScript and the addon into Nitro's output. Nitro's own tracing loses the addon or tries to parse it.
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join, posix, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { locateAddon } from "@runner-kit/native/locate";
import { RunnerConfigError } from "../errors.js";
import { addPlugin, claim, type Nitro } from "./host.js";

const ADDON = "runner-kit.node";
const LOADER = "\0runner-kit-addon";
/** Stands for the addon's URL until the bundler has decided which chunk holds the loader. */
const ADDON_URL = "__RUNNER_KIT_ADDON_URL__";
const OWN_PACKAGE = /^(runners|@runner-kit\/internal)(\/|$)/;

/** The import specifier, for generated code, of a file of this package given relative to `dist`. */
export function ownFile(path: string): string {
  return JSON.stringify(fileURLToPath(new URL(`../${path}`, import.meta.url)));
}

export function bundleEngine(nitro: Nitro): void {
  const { dev, preset } = nitro.options;
  if (!nitro.options.node || nitro.options.static) {
    throw new RunnerConfigError(
      `The Nitro preset "${preset}" cannot load the native addon that runners need. Use a Node.js preset, such as "node-server".`,
    );
  }
  if (!claim(nitro, "engine")) return;

  const require = createRequire(import.meta.url);
  const addon = locateAddon();
  const ownFolders = ["runners", "@runner-kit/internal/modules"].map((id) => join(dirname(require.resolve(id)), "/"));
  const isOwn = (path: string): boolean => ownFolders.some((folder) => path.startsWith(folder));
  const hasPlaywright = require.resolve
    .paths("playwright-core")
    ?.some((folder) => existsSync(join(folder, "playwright-core")));

  addPlugin(nitro, {
    name: "runners:engine",
    resolveId: {
      order: "pre",
      async handler(id, importer = "") {
        if (id === "@runner-kit/native") return { id: LOADER };
        if (OWN_PACKAGE.test(id)) return { id: require.resolve(id) };
        if (isOwn(id)) return { id };
        if (!isOwn(importer)) return null;
        if (id.startsWith(".")) return { id: resolve(dirname(importer), id) };
        // An optional peer: without it the app still builds, and a browser runner says what to install.
        return id === "playwright-core" && !hasPlaywright ? { id, external: true } : null;
      },
    },
    load: {
      order: "pre",
      handler: async (id) =>
        id === LOADER ? loaderSource(dev ? JSON.stringify(addon) : `fileURLToPath(${ADDON_URL})`) : null,
    },
    renderChunk: {
      order: "post",
      handler(code, { fileName }) {
        if (!code.includes(ADDON_URL)) return null;
        const path = JSON.stringify(posix.relative(posix.dirname(fileName), ADDON));
        return { code: code.replaceAll(ADDON_URL, `new URL(${path}, import.meta.url)`), map: null };
      },
    },
    async generateBundle() {
      if (!dev) this.emitFile({ type: "asset", fileName: ADDON, source: await readFile(addon) });
    },
  });
}

function loaderSource(pathExpression: string): string {
  return `import { fileURLToPath } from "node:url";
const addon = { exports: {} };
process.dlopen(addon, ${pathExpression});
export default addon.exports;`;
}
