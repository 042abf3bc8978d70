// What a runner threw, for a reader who has only the result.
import { isAbsolute, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { messageOf } from "@runner-kit/internal/values";

const MOST_CAUSES = 8;
const FRAME = /^\s+at (?:.*? \(|async )?(.+?):(\d+):\d+\)?$/;
const LIBRARY = /[\\/](?:node_modules|(?:runners|internal)[\\/]dist)[\\/]/;

/** The error and what led to it, outermost first. A failed connection has an error for each address tried. */
function chainOf(thrown: unknown): unknown[] {
  const chain = new Set([thrown]);
  try {
    for (const link of chain) {
      if (chain.size > MOST_CAUSES) break;
      const { cause, errors } = Object(link);
      if (cause !== undefined && cause !== null) chain.add(cause);
      if (link instanceof AggregateError) for (const error of errors.slice(0, MOST_CAUSES)) chain.add(error);
    }
  } catch {
    // A getter threw, and the chain ends there.
  }
  return [...chain];
}

/** The message with its causes, which is where `fetch` says what happened. Never throws. */
export function explainThrown(thrown: unknown): string {
  const messages = chainOf(thrown).map(messageOf);
  const isNews = (text: string, cause: string): boolean =>
    !text.includes(cause) && cause !== "AggregateError" && cause !== "[object Object]";
  return messages.reduce((text, cause) => (isNews(text, cause) ? `${text.trimEnd()}: ${cause}` : text));
}

/** The innermost `file:line` of the user's own code. Never throws. */
export function locationOf(thrown: unknown): string | undefined {
  try {
    const lines = chainOf(thrown).flatMap((link) => String(Object(link).stack).split("\n"));
    for (const [, place = "", line] of lines.map((text) => FRAME.exec(text) ?? [])) {
      const file = place.startsWith("file:") ? fileURLToPath(place) : place;
      if (isAbsolute(file) && !LIBRARY.test(file)) return `${relative(process.cwd(), file)}:${line}`;
    }
  } catch {
    // A stack is whatever its error says it is.
  }
  return undefined;
}
