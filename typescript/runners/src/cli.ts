import { createRequire } from "node:module";
import { wholeNumber } from "@runner-kit/internal/flags";
import { reporterOption } from "@runner-kit/internal/reporters";
import { Command, CommanderError } from "commander";
import { testAlerts } from "./cli/alerts.js";
import { exit, fail } from "./cli/exit.js";
import { init } from "./cli/init.js";
import { list } from "./cli/list.js";
import { run } from "./cli/run.js";
import { serve } from "./cli/serve.js";

const { version } = createRequire(import.meta.url)("../package.json");
const program = new Command("runners")
  .description('Runs the async functions marked "use runner" under src/ and runners/, and recorded tests.')
  .version(version, "-v, --version")
  .showHelpAfterError("See `runners --help`.")
  .exitOverride();

program
  .command("init")
  .description("write a config, a first check and a CI workflow")
  .option("--url <url>", "where your app is", "http://localhost:3000")
  .action((flags) => exit(init(flags)));

// For the help. The launcher starts this one itself.
program.command("doctor").description("say what is wrong with this machine, and fetch a browser");

program
  .command("run")
  .description("run the named runners, or else those in the config, or else all")
  .argument("[names...]")
  .option("--url <url>", "given to every runner as `input.url`")
  .option("--region <region>", "given to every runner as `ctx.region`")
  .option("--timeout <ms>", "time limit of each runner (default: 30000)", wholeNumber(1))
  .option("--config <path>", "config file (default: runners.config.ts, .mts, .js or .mjs)")
  .option("--json", "print the results as one JSON document")
  .option(
    "--workers <n>",
    "runners at a time (default: 1, but the cores for recorded tests; with --remote, jobs at a time)",
    wholeNumber(1),
  )
  .option("--remote <url>", "submit to this orchestrator; --region then lists its regions, as in eu,us")
  .option("--retries <n>", "further tries after a failure or error", wholeNumber(0), 0)
  .option("--trace", "keep a picture and the requests of each step of a recorded test")
  .option("--no-exit", "exit with 0 even if runners fail")
  .addOption(reporterOption())
  .action(async (names, flags) => exit(await run(names, flags)));

program
  .command("list")
  .description("print the runners that are found")
  .option("--json", "print them as a JSON array")
  .action(async (flags) => exit(await list(flags)));

program
  .command("serve")
  .description("serve the runners and an orchestrator over HTTP, and keep the monitors")
  .option("--port <port>", "0 takes a free one", wholeNumber(0, 65535), 3000)
  .option("--host <host>", "the address to listen on", "127.0.0.1")
  .option("--region <region>", "this server's region (default: RUNNER_REGION, else the config's)")
  .option("--config <path>", "config file, for its monitors, alerts, region and timeout")
  .option(
    "--store <store>",
    "a SQLite file, :memory: or a postgres:// URL (default: RUNNERS_STORE, else .runners/orchestrator.db)",
  )
  .option("--monitors", "keep the config's monitors, though this server is a region")
  .action(serve);

program
  .command("alerts")
  .description("work with the config's alert channels")
  .command("test")
  .description("send a sample through each channel")
  .option("--config <path>", "config file")
  .action(async (flags) => exit(await testAlerts(flags)));

// A closed pipe must not hide the exit status.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
program
  .parseAsync()
  .catch((error: unknown) => (error instanceof CommanderError ? exit(error.exitCode && 2) : fail(error)));
