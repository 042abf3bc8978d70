// Loads users' TypeScript with no flag or build step.
import { createRequire } from "node:module";
import { join } from "node:path";
import type { createJiti } from "jiti";
import { cacheFolder } from "./cache-folder.js";

export type Exports = Record<string, unknown>;

/** `appendices` maps a file to source text that is added at its end. `alias` maps a specifier to a path. */
export function createLoader(
  root: string,
  appendices?: Map<string, string>,
  alias?: Record<string, string>,
): (file: string) => Promise<Exports> {
  // Out of bundlers' sight: a built server has no sources to load.
  const jiti: { createJiti: typeof createJiti } = createRequire(import.meta.url)("jiti");
  const parent = join(root, "index.js");
  // Only the inner instance caches on disk, since the outer one would key on the text without its appendix.
  const compiler = jiti.createJiti(parent, { jsx: true, interopDefault: false, fsCache: cacheFolder(root) ?? false });
  const loader = jiti.createJiti(parent, {
    jsx: true,
    interopDefault: false,
    ...(alias && { alias }),
    tsconfigPaths: true,
    fsCache: false,
    transform: (file) => ({
      code: compiler.transform({ ...file, source: file.source + (appendices?.get(file.filename ?? "") ?? "") }),
    }),
  });
  return (file) => loader.import<Exports>(file);
}

/** Makes the next load of this file read it again. */
export function forget(file: string): void {
  delete createRequire(import.meta.url).cache[file];
}
