import { CLEAR_LINE, paint, plain, statusLine } from "@runner-kit/internal/terminal";
import type { Tone } from "@runner-kit/native/types/replay";

/** A terminal is shown every step. Anything else is told only of problems. */
export function showProgress(tone: Tone, raw: string): void {
  const { stderr } = process;
  const text = plain(raw).replaceAll("\n", " ");
  if (!stderr.isTTY) {
    if (tone === "problem" || tone === "warning") stderr.write(`${text}\n`);
    return;
  }
  const lines: Record<Tone, () => string> = {
    heading: () => `${paint(stderr, "bold", text)}\n`,
    running: () => statusLine(`  … ${text}`),
    passed: () => `  ${paint(stderr, "green", "✓")} ${text}\n`,
    failed: () => `  ${paint(stderr, "red", "✗")} ${text}\n`,
    warning: () => `${paint(stderr, "yellow", text)}\n`,
    problem: () => `${paint(stderr, "red", text)}\n`,
  };
  stderr.write(CLEAR_LINE + lines[tone]());
}
