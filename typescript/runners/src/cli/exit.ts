// Every way out of the command line stops the workers, and so their browsers, first.
import { CLEAR_LINE, plain, SIGNAL_STATUSES, write } from "@runner-kit/internal/terminal";
import { messageOf } from "@runner-kit/internal/values";
import { ExecutionError, InputValidationError, RunnerNotFoundError } from "../errors.js";
import { Worker } from "./worker.js";

let exiting: Promise<never> | undefined;

/** The first status asked for is the one given. */
export function exit(status: number): Promise<never> {
  const flushed = [process.stdout, process.stderr].map((stream) => write(stream, ""));
  exiting ??= Promise.all([Worker.stopAll(), ...flushed]).then(() => process.exit(status));
  return exiting;
}

/** The exit status of a run that gave results. `--no-exit` turns `exit` off. */
export function statusOf(results: { status: string }[], flags: { exit: boolean }): number {
  return flags.exit && results.some(({ status }) => status !== "pass") ? 1 : 0;
}

/** The result aborts as soon as a signal arrives. A first SIGTERM waits for `drain`. */
export function exitOnSignals(drain?: () => Promise<unknown>): AbortSignal {
  const interruption = new AbortController();
  let isDraining = false;
  for (const [signal, status] of Object.entries(SIGNAL_STATUSES)) {
    process.on(signal, async () => {
      if (drain && signal === "SIGTERM" && !isDraining) {
        isDraining = true;
        await drain();
      }
      void exit(status);
      interruption.abort();
    });
  }
  return interruption.signal;
}

export function explain(error: unknown): string {
  if (RunnerNotFoundError.is(error)) {
    const { missingRunners, availableRunners } = error;
    return `${error.message}: ${missingRunners.join(", ")}\nAvailable runners: ${availableRunners.join(", ")}`;
  }
  if (InputValidationError.is(error)) {
    const lines = error.data.issues.map(({ path, message }) => `  ${path.join(".") || "(input)"}: ${message}`);
    return [`${error.message} for "${error.data.runnerName}":`, ...lines].join("\n");
  }
  return ExecutionError.is(error) ? error.data.details : messageOf(error);
}

/** For when nothing ran. */
export function fail(error: unknown): Promise<never> {
  if (!exiting) process.stderr.write(`${process.stderr.isTTY ? CLEAR_LINE : ""}error: ${plain(explain(error))}\n`);
  return exit(2);
}
