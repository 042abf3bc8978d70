// Users' JavaScript values, as text that can cross to the engine.

/** All that Node's `fetch` says when it cannot connect, and when a body is cut short. */
const FETCH_MESSAGES = ["fetch failed", "terminated"];
/** Causes can form a circle. */
const MAX_CAUSES = 8;

/** What the network said, if a failed `fetch` is this error or among its causes. */
function networkCauseOf(thrown: unknown): string | undefined {
  let error = thrown as Error | undefined;
  for (let depth = 0; error && depth < MAX_CAUSES; depth++) {
    const cause = error.cause as Error | undefined;
    if (cause && FETCH_MESSAGES.includes(error.message)) {
      // A name with several addresses fails once for each.
      const attempts: Error[] = cause instanceof AggregateError ? cause.errors : [cause];
      return attempts.map((attempt) => attempt.message).join(", ");
    }
    error = cause;
  }
  return undefined;
}

/** An error's message, or whatever else was thrown as a string. Never throws. */
export function messageOf(thrown: unknown): string {
  try {
    const message = (thrown as Error | undefined)?.message;
    const text = typeof message === "string" && message ? message : String(thrown);
    const cause = networkCauseOf(thrown);
    return cause && !text.includes(cause) ? `${text}: ${cause}` : text;
  } catch {
    return "a value that has no text form";
  }
}
