import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { tempFolder } from "./folders.ts";

const require = createRequire(import.meta.url);
const TSC = join(dirname(require.resolve("typescript/package.json")), "bin/tsc");
const TYPE_ROOT = fileURLToPath(new URL("../../node_modules/@types", import.meta.url));

/**
 * Compiles the programs under `folder` as a user's `strict` project would, leaving out `*.test.ts`. Throws the
 * compiler's report if it has one. Otherwise gives a temporary folder that holds the JavaScript.
 */
export function compileStrict(folder, compilerOptions = {}) {
  const outDir = tempFolder({
    "package.json": `{ "type": "module" }`,
    "tsconfig.json": JSON.stringify({
      include: [join(folder, "**/*.ts")],
      exclude: [join(folder, "**/*.test.ts")],
      compilerOptions: {
        strict: true,
        target: "ES2023",
        module: "NodeNext",
        skipLibCheck: true,
        types: ["node"],
        typeRoots: [TYPE_ROOT],
        rootDir: folder,
        outDir: ".",
        ...compilerOptions,
      },
    }),
  });
  const { status, stdout, stderr } = spawnSync(process.execPath, [TSC, "--project", outDir], { encoding: "utf8" });
  if (status !== 0) throw new Error(`${folder} does not compile under strict:\n${stdout}${stderr}`);
  return outDir;
}
