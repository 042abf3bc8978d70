import { createRequire } from "node:module";
import type { Envelope, RecordOptions } from "@runner-kit/native/types/replay";
import { Command, CommanderError, InvalidArgumentError, Option } from "commander";
import { runSession } from "./session.js";

type BrowserOptions = Pick<RecordOptions, "headless" | "timeoutMs" | "storageState">;
type BrowserFlags = BrowserOptions & { browserMode?: string[] };

const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

function print(envelope: Envelope): void {
  process.stdout.write(`${JSON.stringify(envelope)}\n`);
}

function milliseconds(text: string): number {
  if (/^[1-9]\d*$/.test(text) && Number(text) <= LONGEST_TIMEOUT_MS) return Number(text);
  throw new InvalidArgumentError(`It must be a whole number from 1 to ${LONGEST_TIMEOUT_MS}.`);
}

function once(file: string, earlier: string | undefined): string {
  if (earlier === undefined) return file;
  throw new InvalidArgumentError("A run takes one test file.");
}

function withBrowserFlags(command: Command): Command {
  return command
    .option("--headless", "show no window")
    .option("--timeout-ms <n>", "time limit of each action (default: 30000)", milliseconds)
    .option("--storage-state <file>", "start with these cookies and this local storage")
    .option("--browser-mode <mode...>", "`fresh` (default), or `rehydrate <file>`, which loads a storage state");
}

function browserOptions({ headless, timeoutMs, storageState, browserMode = ["fresh"] }: BrowserFlags): BrowserOptions {
  const [mode, file, ...extra] = browserMode;
  const isValid = mode === "fresh" ? !file : mode === "rehydrate" && !extra.length && !(file && storageState);
  if (!isValid) program.error("error: --browser-mode takes `fresh`, or `rehydrate` and at most one state file");
  return { headless, timeoutMs, storageState: file ?? storageState };
}

const program: Command = new Command("st4ck-runner")
  .description("Records an agent's steps in Chrome as a markdown test, and replays it with no model.")
  .version(createRequire(import.meta.url)("../package.json").version)
  .exitOverride();

withBrowserFlags(program.command("record"))
  .description("open <url>, take JSON commands on stdin, and save them as a test")
  .argument("<url>", "the page to start on")
  .requiredOption("--instruction <text>", "what the recording is to do")
  .option("--out <file.md>", "where to save it (default: tests/<name>.md)")
  .option("--name <slug>", "the test's name (default: from --out or the instruction)")
  .option("--inline-secrets", "keep passwords in the test file")
  .addOption(new Option("--no-mcp").hideHelp())
  .action((url: string, flags: Omit<RecordOptions, "url"> & BrowserFlags) =>
    runSession({ ...flags, ...browserOptions(flags), command: "record", url }),
  );

withBrowserFlags(program.command("run"))
  .description("replay a test file")
  .requiredOption("--test-file <file.md>", "the test to replay", once)
  .option("--base-url <url>", "run against this origin in place of the recorded one")
  .option("--no-mcp", "contact no test server; a test file never does")
  .option("--no-heal", "try no other locator when one misses; no run does")
  .action((flags: { testFile: string; baseUrl?: string } & BrowserFlags) =>
    runSession({ ...flags, ...browserOptions(flags), command: "run" }),
  );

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
