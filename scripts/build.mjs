// Builds the in-page script, the dashboard, the addon and the TypeScript packages, in that order.
// With `--quick`, our own crates are not optimised.
import "./bundle-injected.mjs";
import { execFileSync } from "node:child_process";
import { join } from "node:path";

const run = (command, ...args) =>
  execFileSync(join("node_modules/.bin", command), args, { cwd: join(import.meta.dirname, ".."), stdio: "inherit" });

const quickProfile = join(import.meta.dirname, "../.cargo/quick.toml");
const forCargo = process.argv.includes("--quick") ? ["--", "--config", quickProfile] : [];

try {
  run("napi", "build", "--release", "--cwd", "bindings-node", "--dts", "generated/addon.d.ts", "--no-js", ...forCargo);
  run("tsc", "-b");
  run("vite", "build", "--config", "typescript/studio/vite.config.mjs");
  await import("./bundle-bins.mjs");
} catch (error) {
  // The tool has said what is wrong.
  if (!error.status) throw error;
  process.exitCode = error.status;
}
