// Tests a small change: all Rust tests, then the given test files, or one short file for each system.
// Usage: npm run quick [files...]
import { runToExit } from "./setup/commands.mjs";

const CORE_TESTS = ["tests/formats", "tests/examples", "tests/runners/run-runners", "tests/agents/loop"];
const files = process.argv.length > 2 ? process.argv.slice(2) : CORE_TESTS;

const rustTests = ["test", "--release", "--config", ".cargo/quick.toml", "--workspace", "--quiet"];
process.exitCode = (await runToExit("cargo", rustTests)) || (await runToExit("vitest", ["run", ...files]));
