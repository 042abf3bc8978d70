import { AgentRunnerError, ValidationError } from "@agent-runner/core";
import type { Context } from "hono";
import { HTTPException } from "hono/http-exception";
import { stream } from "hono/streaming";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { z } from "zod";

export const DELETED = { deleted: true };

const STATUSES: Record<string, ContentfulStatusCode> = {
  VALIDATION_ERROR: 400,
  AGENT_NOT_FOUND: 404,
  TOOL_NOT_FOUND: 404,
};

export function failure(error: Error, c: Context): Response {
  if (error instanceof HTTPException) return c.json({ error: error.message }, error.status);
  return c.json({ error: error.message }, (error instanceof AgentRunnerError && STATUSES[error.code]) || 500);
}

export function notFound(kind: string, name: string): never {
  throw new HTTPException(404, { message: `${kind} "${name}" not found` });
}

export function checked<T>(schema: z.ZodType<T>, value: unknown): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const problems = result.error.issues.map(({ path, message }) => `${path.join(".") || "body"}: ${message}`);
  throw new ValidationError(problems.join("; "));
}

/** An empty body counts as `{}`. */
export async function bodyOf<T>(c: Context, schema: z.ZodType<T>): Promise<T> {
  const text = await c.req.text();
  try {
    return checked(schema, JSON.parse(text || "{}"));
  } catch (error) {
    throw error instanceof SyntaxError ? new ValidationError(`The body is not valid JSON: ${error.message}`) : error;
  }
}

/** Answers with one JSON event a line. A failure is the last event. The signal aborts when either side is done. */
export function eventLines(
  c: Context,
  work: (send: (event: object) => Promise<unknown>, signal: AbortSignal) => Promise<unknown>,
): Response {
  c.header("content-type", "application/x-ndjson");
  return stream(c, async (lines) => {
    const left = new AbortController();
    lines.onAbort(() => left.abort());
    const send = (event: object) => lines.writeln(JSON.stringify(event));
    await work(send, left.signal).catch((error: Error) => send({ type: "error", error: error.message }));
    left.abort();
  });
}
