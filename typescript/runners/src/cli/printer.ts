// Prints results in the order listed, and on a terminal what is running now.
import { CLEAR_LINE, mark, plain, statusLine } from "@runner-kit/internal/terminal";
import type { Progress, Report, RunnerResult } from "@runner-kit/native/types/runner";

const LONGEST_DETAILS = 500;

/** A recorded check never heals in silence. */
export function healNote({ details }: RunnerResult): string {
  const { steps, healed } = Object(details);
  return Array.isArray(steps) && Number.isInteger(healed) && healed > 0 ? `, ${healed} healed` : "";
}

export function summaryLine(results: RunnerResult[]): string {
  const passes = results.filter(({ status }) => status === "pass").length;
  const hasPassed = passes === results.length;
  const some = results.some(({ status }) => status === "fail") ? "Some runners failed" : "Some runners errored";
  const setback = passes ? some : "No runners passed";
  return `${mark(hasPassed)} ${hasPassed ? "All runners passed" : setback} (${passes}/${results.length})\n`;
}

/** For a result that did not pass and has no message, its details are all there is to say why. */
export function bareDetails({ status, errorMessage, details }: RunnerResult): string | undefined {
  if (status === "pass" || errorMessage || details === undefined) return undefined;
  const text = JSON.stringify(details);
  return text.length > LONGEST_DETAILS ? `${text.slice(0, LONGEST_DETAILS)}…` : text;
}

export function showStatus(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`${CLEAR_LINE}${text && statusLine(text)}\r`);
}

function block(result: RunnerResult): string {
  const { name, status, durationMs, errorMessage, location, attempts = 1 } = result;
  const details = bareDetails(result);
  const lines = [`Status: ${status}${healNote(result)}`, `Duration: ${durationMs}ms`];
  if (attempts > 1) lines.push(`Attempts: ${attempts}`);
  if (errorMessage) lines.push(`Error: ${plain(errorMessage).trimEnd().replaceAll("\n", "\n    ")}`);
  if (location) lines.push(`At: ${plain(location)}`);
  if (details) lines.push(`Details: ${plain(details)}`);
  return `${mark(status === "pass")} ${[plain(name).replaceAll("\n", " "), ...lines].join("\n  ")}\n\n`;
}

export class Printer {
  readonly #running = new Map<number, string>();
  readonly #unprinted = new Map<number, RunnerResult>();
  #printed = 0;
  #total = 0;

  constructor(private readonly asJson: boolean) {}

  show(progress: Progress): void {
    showStatus("");
    if (progress.event === "planned") this.#total = progress.total;
    else if (progress.event === "started") this.#running.set(progress.index, progress.subject.runner);
    else {
      this.#running.delete(progress.index);
      this.#unprinted.set(progress.index, progress.result);
    }
    for (let next = this.#unprinted.get(this.#printed); next; next = this.#unprinted.get(this.#printed)) {
      this.#unprinted.delete(this.#printed++);
      if (!this.asJson) process.stdout.write(block(next));
    }
    const finished = this.#printed + this.#unprinted.size;
    if (this.#running.size) showStatus(`… [${finished}/${this.#total}] ${[...this.#running.values()].join(", ")}`);
  }

  finish(report: Report): void {
    process.stdout.write(this.asJson ? `${JSON.stringify(report, null, 2)}\n` : summaryLine(report.results));
  }
}
