// Takes a machine that has only Node and Rust to a working build with a browser, then runs a command there.
// Usage: node scripts/setup.mjs [--postgres] [command args...]
import { delimiter, join } from "node:path";
import { ensureBrowser } from "./setup/browser.mjs";
import { isInstalled, ROOT, runStep, runToExit } from "./setup/commands.mjs";
import { ensureDependencies } from "./setup/dependencies.mjs";
import { ensurePostgres } from "./setup/postgres.mjs";

const wantsPostgres = process.argv[2] === "--postgres";
const [command, ...args] = process.argv.slice(wantsPostgres ? 3 : 2);

try {
  if (!isInstalled("cargo")) {
    throw new Error(
      "cargo was not found on PATH. Install Rust from https://rustup.rs, open a new shell and try again.",
    );
  }
  ensureDependencies();
  runStep("npm", ["run", "--silent", "build"]);
  const CHROME_PATH = await ensureBrowser();
  if (wantsPostgres) ensurePostgres();
  if (command) {
    const PATH = join(ROOT, "node_modules", ".bin") + delimiter + process.env.PATH;
    process.exitCode = await runToExit(command, args, { PATH, CHROME_PATH });
  }
} catch (error) {
  console.error(`setup: ${error.message}`);
  process.exitCode = 1;
}
