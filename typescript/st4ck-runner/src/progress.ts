import { styleText } from "node:util";
import type { Tone } from "@runner-kit/native/types/replay";

const CLEAR_LINE = "\r\x1b[K";

function paint(style: Parameters<typeof styleText>[0], text: string): string {
  return process.stderr.hasColors() ? styleText(style, text, { validateStream: false }) : text;
}

/** A terminal is shown every step. Anything else is told only of problems. */
export function showProgress(tone: Tone, raw: string): void {
  // A page's text must not steer the terminal.
  const text = raw.replace(/\p{Cc}+/gu, " ");
  if (!process.stderr.isTTY) {
    if (tone === "problem") process.stderr.write(`${text}\n`);
    return;
  }
  const lines: Record<Tone, () => string> = {
    heading: () => `${paint("bold", text)}\n`,
    running: () => paint("dim", `  … ${text}`.slice(0, (process.stderr.columns || 80) - 1)),
    passed: () => `  ${paint("green", "✓")} ${text}\n`,
    failed: () => `  ${paint("red", "✗")} ${text}\n`,
    problem: () => `${paint("red", text)}\n`,
  };
  process.stderr.write(CLEAR_LINE + lines[tone]());
}
