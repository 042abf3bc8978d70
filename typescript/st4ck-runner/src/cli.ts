import { createRequire } from "node:module";
import { wholeNumber } from "@runner-kit/internal/flags";
import { reporterOption } from "@runner-kit/internal/reporters";
import type { Envelope, RecordOptions, RunOptions } from "@runner-kit/native/types/replay";
import type { HostedOptions } from "@runner-kit/native/types/st4ck";
import { Command, CommanderError, Option } from "commander";
import { exportTest } from "./export.js";
import { type BrowserFlags, browserOptions, repeated, resetOption, withAgentFlags, withBrowserFlags } from "./flags.js";
import { runSession } from "./session.js";
import { serveMcp } from "./tools.js";

type RunFlags = BrowserFlags &
  Omit<RunOptions, "testFiles"> &
  Omit<HostedOptions, "testCaseId" | "baseUrl"> & { testFile?: string[]; env?: string; mcp: boolean };

function print(envelope: Envelope): void {
  process.stdout.write(`${JSON.stringify(envelope)}\n`);
}

function run([testCaseId, baseUrl, token]: (string | undefined)[], flags: RunFlags, command: Command): Promise<never> {
  const options = { ...flags, ...browserOptions(flags, command) };
  if (flags.testFile) {
    if (testCaseId !== undefined) command.error("error: give either --test-file, or a test case id and a base URL");
    return runSession({ ...options, command: "run", testFiles: flags.testFile });
  }
  if (testCaseId === undefined || baseUrl === undefined)
    command.error("error: give --test-file, or a test case id and a base URL");
  if (!flags.mcp) command.error("error: a test case id needs the server, which --no-mcp turns off");
  const [environment, rehydrate] = [flags.environment ?? flags.env, flags.browserMode?.[0] === "rehydrate"];
  return runSession({ ...options, command: "run_hosted", testCaseId, baseUrl, token, environment, rehydrate });
}

const program: Command = new Command("st4ck-runner")
  .description("Records an agent's steps in Chrome as a markdown test, and replays it with no model.")
  .version(createRequire(import.meta.url)("../package.json").version)
  .exitOverride();

withAgentFlags(program.command("record"))
  .description("open <url>, take JSON commands on stdin, and save them as a test")
  .argument("<url>", "the page to start on")
  .option("--instruction <text>", "what the recording is to do; required unless --by-hand")
  .addOption(new Option("--by-hand", "record what you do in a window").conflicts(["agent", "headless"]))
  .option("--out <file.md>", "where to save it (default: tests/<name>.md)")
  .option("--name <slug>", "the test's name (default: from --out or the instruction)")
  .addOption(resetOption())
  .option("--session <file.md>", "start signed in by this test")
  .option("--inline-secrets", "keep passwords in the test file")
  .addOption(new Option("--no-mcp").hideHelp())
  .action((url: string, flags: Partial<RecordOptions> & BrowserFlags, command: Command) => {
    const instruction = flags.instruction ?? (flags.byHand ? "Recorded by hand" : undefined);
    if (instruction === undefined) return command.error("error: required option '--instruction <text>' not specified");
    return runSession({ ...flags, ...browserOptions(flags, command), command: "record", url, instruction });
  });

const hosted = (flags: string, description: string): Option => new Option(flags, description).conflicts("testFile");
withAgentFlags(program.command("run"))
  .description("replay test files, or a test from the st4ck server")
  .argument("[test_case_id]")
  .argument("[base_url]")
  .argument("[token]")
  .option("--test-file <path>", "a test, or a folder of them; may be repeated", repeated)
  .addOption(reporterOption())
  .addOption(new Option("--trace", "put a picture and the requests of each step in the HTML report").conflicts("watch"))
  .option("--base-url <url>", "run against this origin in place of the recorded one")
  .option("--workers <n>", "tests at a time (default: the cores)", wholeNumber(1))
  .option("--shard <i/n>", "run only the i-th of n shares of the tests")
  .option("--retries <n>", "run a test that fails again, up to this often", wholeNumber(0))
  .addOption(new Option("--watch", "run a test again when its file changes").conflicts(["update", "reporter", "shard"]))
  .option("--no-heal", "take no other element when a locator misses")
  .addOption(new Option("--update", "write the heals and new evidence of a passing test to its file").conflicts("heal"))
  .option("--no-mcp", "contact no test server; a test file never does")
  .optionsGroup("For a test from the server:")
  .addOption(hosted("--environment <id or name>", "where its accounts come from"))
  .addOption(hosted("--env <id or name>", "the same"))
  .addOption(hosted("--branch <name>", "noted in the log"))
  .addOption(hosted("--git-sha <sha>", "noted in the log"))
  .addOption(hosted("--mode <mode>", "`authoring` saves no log").choices(["qa", "authoring"]))
  .addOption(hosted("--continue <execution_id>", "keep the blocks that passed in this execution"))
  .addOption(hosted("--from-block <n>", "the block to start at, from 0").argParser(wholeNumber(0)))
  .action((id, url, token, flags: RunFlags, command: Command) => {
    const local = (["baseUrl", "workers", "shard", "retries", "watch", "update"] as const).find(
      (name) => name in flags,
    );
    if (local && !flags.testFile) command.error(`error: --${local.replace("Url", "-url")} needs --test-file`);
    return run([id, url, token], flags, command);
  });

withBrowserFlags(program.command("mcp"))
  .description("serve recording and replay as MCP tools on stdio")
  .addOption(resetOption())
  .action((flags: BrowserFlags, command: Command) => serveMcp({ ...flags, ...browserOptions(flags, command) }));

program
  .command("export")
  .description("write a test as a @playwright/test file")
  .argument("<file.md>", "the test")
  .addOption(new Option("--to <format>", "what to write").choices(["playwright"]).makeOptionMandatory())
  .option("--out <file>", "where to save it (default: stdout)")
  .action(exportTest);

program
  .command("stop-browser")
  .description("report that there is no browser to stop: none outlives its run")
  .argument("<project_id>")
  .action((project_id: string) => print({ type: "stop_browser", project_id, stopped: false }));

program.parseAsync().catch((error: unknown) => {
  if (!(error instanceof CommanderError)) throw error;
  if (error.exitCode !== 0) {
    const detail = error.code === "commander.help" ? "Name a command: record or run" : error.message;
    print({ type: "runner_error", error: { class: "usage_error", detail: detail.replace(/^error: /, "") } });
    process.exitCode = 1;
  }
});
