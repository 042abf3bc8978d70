// Takes a machine that has only Node and Rust to a working build with a browser, then runs a command there.
// Usage: node scripts/setup.mjs [--servers | --quick] [command args...]
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { ensureBrowser } from "./setup/browser.mjs";
import { isInstalled, ROOT, runStep, runToExit } from "./setup/commands.mjs";
import { ensureDependencies } from "./setup/dependencies.mjs";
import { ensureDesktop } from "./setup/desktop.mjs";
import { ensureMailpit } from "./setup/mailpit.mjs";
import { ensurePostgres } from "./setup/postgres.mjs";

const FIRST_BUILD = "setup: building the engine for the first time, which takes about twelve minutes on two cores";

const option = process.argv[2]?.startsWith("--") ? process.argv[2] : undefined;
const [command, ...args] = process.argv.slice(option ? 3 : 2);

try {
  if (!isInstalled("cargo")) {
    throw new Error(
      "cargo was not found on PATH. Install Rust from https://rustup.rs, open a new shell and try again.",
    );
  }
  if (!existsSync(join(ROOT, "target"))) console.error(FIRST_BUILD);
  ensureDependencies();
  runStep("node", ["scripts/build.mjs", ...(option === "--quick" ? [option] : [])]);
  const CHROME_PATH = await ensureBrowser();
  if (option === "--servers") {
    ensurePostgres();
    ensureMailpit();
    ensureDesktop();
  }
  if (command) {
    const PATH = join(ROOT, "node_modules", ".bin") + delimiter + process.env.PATH;
    process.exitCode = await runToExit(command, args, { PATH, CHROME_PATH });
  }
} catch (error) {
  console.error(`setup: ${error.message}`);
  process.exitCode = 1;
}
