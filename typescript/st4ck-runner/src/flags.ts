// The flags that every command with a browser takes.
import { wholeNumber } from "@runner-kit/internal/flags";
import type { RecordOptions } from "@runner-kit/native/types/replay";
import { type Command, Option } from "commander";

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export type BrowserFlags = Pick<RecordOptions, "storageState"> & { browserMode?: string[] };

export function withBrowserFlags(command: Command): Command {
  return command
    .option("--headless", "show no window")
    .option("--timeout-ms <n>", "time limit of each action (default: 30000)", wholeNumber(1))
    .option("--storage-state <file>", "start with these cookies and this local storage")
    .option("--browser-mode <mode...>", "`fresh` (default), or `rehydrate [file]`, which loads saved sign-in state")
    .option("--viewport <WxH>", "default: 1280x720")
    .option("--user-agent <text>")
    .option("--locale <tag>", "such as de-DE")
    .option("--timezone <zone>", "such as Europe/Berlin")
    .option("--color-scheme <scheme>", "light, dark or no-preference")
    .option("--geolocation <lat,lon>", "also grants the permission")
    .option("--test-id-attribute <name>", "what `testid` locators read (default: data-testid)")
    .option("--header <name: value>", "send this to the test's origin only; may be repeated", repeated)
    .option("--http-credentials <user:password>", "answer the challenges of the test's origin only")
    .option("--proxy <url>", "send all of the browser's traffic through this")
    .option("--ignore-https-errors", "accept any certificate")
    .option(
      "--allow-origin <origin>",
      "an agent may go, and a hosted account sign in, here too; may be repeated",
      repeated,
    );
}

export function resetOption(): Option {
  return new Option("--reset <command or URL>", "puts the app back as it was, to verify the recording live");
}

export function withAgentFlags(command: Command): Command {
  return withBrowserFlags(command)
    .option("--agent <provider/model>", "let this model give the commands and answers, in place of stdin")
    .option("--agent-url <url>", "the base URL of the model's API")
    .option("--max-steps <n>", "the agent's tool calls for one task (default: 40)", wholeNumber(1))
    .hook("preAction", (self) => {
      const { agent, agentUrl, maxSteps, allowOrigin } = self.opts();
      const isHosted = self.name() === "run" && self.args.length > 0;
      if (agent === undefined && (agentUrl ?? maxSteps ?? (isHosted ? undefined : allowOrigin)) !== undefined)
        self.error("error: --agent-url, --max-steps and --allow-origin need --agent");
    });
}

export function browserOptions(
  { storageState, browserMode = ["fresh"] }: BrowserFlags,
  command: Command,
): BrowserFlags {
  const [mode, file, ...extra] = browserMode;
  const isValid = mode === "fresh" ? !file : mode === "rehydrate" && !extra.length && !(file && storageState);
  if (!isValid) command.error("error: --browser-mode takes `fresh`, or `rehydrate` and at most one state file");
  return { storageState: file ?? storageState };
}
