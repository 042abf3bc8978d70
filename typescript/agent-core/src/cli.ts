// The `agent-runner` command. Each command's code loads only when it runs.
import { createRequire } from "node:module";
import { wholeNumber } from "@runner-kit/internal/flags";
import { write } from "@runner-kit/internal/terminal";
import { Command, InvalidArgumentError } from "commander";
import { print, report } from "./cli/output.js";

function fraction(text: string): number {
  if (text.trim() && Number(text) >= 0 && Number(text) <= 1) return Number(text);
  throw new InvalidArgumentError("It must be a number from 0 to 1.");
}

const { version } = createRequire(import.meta.url)("../package.json");
const program = new Command("agent-runner")
  .description("Run, test and serve the agents of a project")
  .version(`agent-runner v${version}`, "-v, --version")
  .option("--config <path>", "the config file (default: agent-runner.config.ts, .mts, .js or .mjs)")
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError("Run with --help for usage.");

program
  .command("init")
  .description("start a project in this folder")
  .option("-y, --yes", "take the defaults without asking")
  .action(async (flags) => (await import("./cli/init.js")).init(flags));

program
  .command("list")
  .description("list the agents")
  .action(async () => (await import("./cli/list.js")).list(program.opts()));

program
  .command("invoke <agentId> <words...>")
  .description("run an agent once")
  .option("--session <id>", "the session to continue")
  .action(async (id, words, _, command) =>
    (await import("./cli/invoke.js")).invoke(id, words.join(" "), command.optsWithGlobals()),
  );

program
  .command("eval [agentId]")
  .description("run an agent's test cases")
  .option("--all", "every agent that has test cases")
  .option("--threshold <score>", "the score from 0 to 1 at which a case passes", fraction)
  .option("--concurrency <n>", "cases at a time (default: 1)", wholeNumber(1))
  .option("--repeat <n>", "runs of each case (default: 1)", wholeNumber(1, 65535))
  .option("--json", "print one result per line as JSON")
  .option("--junit <file>", "also write a JUnit report")
  .action(async (id, _, command) => (await import("./cli/eval.js")).evaluate(id, command.optsWithGlobals()));

program
  .command("playground <agentId>")
  .description("chat with an agent")
  .option("--session <id>", "the session to continue")
  .option("--context <id>", "a context bucket; may be repeated", (id, ids: string[] = []) => [...ids, id])
  .action(async (id, _, command) => (await import("./cli/playground.js")).playground(id, command.optsWithGlobals()));

program
  .command("studio")
  .description("serve Studio on PORT (default: 4000)")
  .action(async () => (await import("./cli/studio.js")).studio(program.opts()));

program
  .command("mcp")
  .description("serve the agents to an MCP client on stdio")
  .action(async () => (await import("./cli/mcp.js")).mcp(program.opts()));

if (process.argv.length <= 2) program.help();
await program.parseAsync().catch(report);
await Promise.all([print(""), write(process.stderr, "")]);
// A timer or a socket that the config left open must not hold the command.
process.exit();
