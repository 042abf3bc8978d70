// Bundles each program as CommonJS, which Node starts about 20 ms sooner than the same code as modules.
import { basename, dirname, join } from "node:path";
import { build } from "rolldown";

const PROGRAMS = [
  "st4ck-runner/dist/cli",
  "runners/dist/cli",
  "runners/dist/cli/worker-main",
  "runners/dist/doctor/main",
];

// The JSON Schema converter is loaded on demand, and brings Zod with it.
const isBundled = (id) => /^[./]|^@runner-kit\/internal\/(?!json-schema)/.test(id);

for (const program of PROGRAMS) {
  const path = join(import.meta.dirname, "../typescript", program);
  await build({
    input: `${path}.js`,
    platform: "node",
    external: (id) => !isBundled(id),
    output: {
      format: "cjs",
      dir: dirname(path),
      entryFileNames: "[name].cjs",
      chunkFileNames: `${basename(path)}-[name].cjs`,
    },
  });
}
