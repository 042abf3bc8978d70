import { paint, plain } from "@runner-kit/internal/terminal";
import { messageOf } from "@runner-kit/internal/values";
import type { InvokeResult, ToolCallRecord } from "@runner-kit/native/types/agent";

const writeStdout = process.stdout.write.bind(process.stdout);

// A reader such as `head` may leave early.
process.stdout.on("error", (error: NodeJS.ErrnoException) => error.code === "EPIPE" || report(error));

export function print(text: string): Promise<unknown> {
  return new Promise((flushed) => writeStdout(text, flushed));
}

/** From here on only `print` reaches stdout. What the project's own code prints goes to stderr. */
export function reserveStdout(): void {
  process.stdout.write = process.stderr.write.bind(process.stderr);
}

export function note(text: string): void {
  process.stderr.write(`${paint(process.stderr, "dim", plain(text))}\n`);
}

export function showError(error: unknown): void {
  process.stderr.write(`${paint(process.stderr, "red", "Error:")} ${plain(messageOf(error))}\n`);
}

/** The message of each error that has failed the command. */
export const reported: string[] = [];

/** Shows the error and makes the command fail. */
export function report(error: unknown): void {
  reported.push(messageOf(error));
  showError(error);
  process.exitCode = 1;
}

export function oneLine(text: string): string {
  return plain(text).replace(/\s+/g, " ");
}

export function noteToolCall({ name, input, duration, error }: ToolCallRecord): void {
  note(`tool ${name} ${JSON.stringify(input)} · ${duration}ms${error ? ` · failed: ${error}` : ""}`);
}

export function noteUsage({ model, usage, duration }: InvokeResult): void {
  note(`${model} · ${usage.totalTokens} tokens · ${duration}ms`);
}
