// Where the packages that a project imports are.
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const OWN_SPECIFIERS = ["core", "core/templates", "core/mcp-server", "store-sqlite", "store-postgres"];

/** The file that `specifier` names for a program in `folder`, which is by default this package. */
export function locate(specifier: string, folder: string = import.meta.dirname): string | undefined {
  try {
    return createRequire(join(folder, "index.js")).resolve(specifier);
  } catch {
    return undefined;
  }
}

export function folderOf(name: string): string | undefined {
  const manifest = locate(`${name}/package.json`);
  return manifest && dirname(manifest);
}

/** The running copy of each package that the project has not installed. */
export function standIns(root: string): Record<string, string> {
  const ours = OWN_SPECIFIERS.map((name) => `@agent-runner/${name}`).map((name) => [name, locate(name)] as const);
  const entries = [...ours, ["zod", folderOf("zod")] as const];
  return Object.fromEntries(entries.flatMap(([name, path]) => (path && !locate(name, root) ? [[name, path]] : [])));
}
