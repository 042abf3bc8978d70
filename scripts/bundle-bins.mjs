// Bundles each command line into one CommonJS file, which Node starts about 20 ms sooner than the same code as modules.
import { join } from "node:path";
import { build } from "rolldown";

const PACKAGES = ["st4ck-runner"];

for (const name of PACKAGES) {
  const folder = join(import.meta.dirname, "../typescript", name);
  await build({
    input: join(folder, "dist/cli.js"),
    platform: "node",
    external: /^[^./]/,
    output: { format: "cjs", file: join(folder, "dist/cli.cjs") },
  });
}
