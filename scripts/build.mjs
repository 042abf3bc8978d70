// Builds the in-page script, the addon and the TypeScript packages, in that order.
import "./bundle-injected.mjs";
import { execFileSync } from "node:child_process";
import { join } from "node:path";

const run = (command, ...args) =>
  execFileSync(join("node_modules/.bin", command), args, { cwd: join(import.meta.dirname, ".."), stdio: "inherit" });

try {
  run("napi", "build", "--release", "--cwd", "bindings-node", "--dts", "generated/addon.d.ts", "--no-js");
  run("tsc", "-b");
  run("vite", "build", "--config", "typescript/studio/vite.config.mjs");
  await import("./bundle-bins.mjs");
} catch (error) {
  // The tool has said what is wrong.
  if (!error.status) throw error;
  process.exitCode = error.status;
}
