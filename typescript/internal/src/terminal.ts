import { stripVTControlCharacters, styleText } from "node:util";

export const CLEAR_LINE = "\r\x1b[K";

/** No colour when piped or under NO_COLOR. */
export function paint(stream: NodeJS.WriteStream, style: Parameters<typeof styleText>[0], text: string): string {
  return stream.isTTY && stream.hasColors() ? styleText(style, text, { validateStream: false }) : text;
}

export function mark(hasPassed: boolean): string {
  return hasPassed ? paint(process.stdout, "green", "✓") : paint(process.stdout, "red", "✗");
}

/** A line for each row, with its cells aligned. `draw` styles a cell once it is padded. */
export function columns(rows: string[][], draw = (cell: string): string => cell): string {
  const widths = rows[0]?.map((_, at) => rows.reduce((widest, row) => Math.max(widest, row[at]?.length ?? 0), 0));
  const line = (row: string[]): string => row.map((cell, at) => draw(cell.padEnd(widths?.[at] ?? 0))).join("  ");
  return rows.map((row) => `${line(row).trimEnd()}\n`).join("");
}

/** Text from a page, a model or a runner must not steer the terminal. Line breaks and tabs are kept. */
export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]+/gu, " ");
}

/** One dim line on stderr that the next one replaces. */
export function statusLine(text: string): string {
  const line = plain(text).replace(/[\n\t]/g, " ");
  return paint(process.stderr, "dim", line.slice(0, (process.stderr.columns || 80) - 1));
}

/** Resolves once the text is flushed, or cannot be. */
export function write(stream: NodeJS.WriteStream, text: string): Promise<unknown> {
  return new Promise((flushed) => stream.write(text, flushed));
}

/** The signals that stop a command, and the status that it then exits with. */
export const SIGNAL_STATUSES = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 };
