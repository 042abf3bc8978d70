// The server's side of the AI SDK's `useChat`.
import { ValidationError } from "../errors.js";
import type { Runner } from "../runner.js";
import type { InvokeOptions } from "../types.js";
import { type Chunk, chunksOf, type Showing } from "./chunks.js";
import { type ChatRequest, readRequest } from "./request.js";

export { type ChatMessage, chatMessages } from "./history.js";

export interface ChatOptions
  extends Partial<Showing>,
    Omit<InvokeOptions, "attachments" | "messageId" | "regenerate" | "pauseForApproval"> {
  /** Make it from the signed-in user and the chat's `id`, since whoever can name a session can read and continue it. */
  sessionId: string;
}

const HEADERS = {
  "content-type": "text/event-stream",
  "cache-control": "no-cache",
  "x-accel-buffering": "no",
  "x-vercel-ai-ui-message-stream": "v1",
};

const hidden = (): string => "Something went wrong.";

function serverSent(chunks: AsyncGenerator<Chunk>, leave: () => void): ReadableStream<Uint8Array> {
  const encoder = new TextEncoder();
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await chunks.next();
      controller.enqueue(encoder.encode(`data: ${done ? "[DONE]" : JSON.stringify(value)}\n\n`));
      if (done) controller.close();
    },
    cancel: leave,
  });
}

/**
 * Answers a request of `useChat`, whose JSON is `body`: a new message, a regeneration, or decisions on approvals.
 * The history comes from the session, and never from the client.
 */
export function chatResponse(runner: Runner, agentId: string, body: unknown, options: ChatOptions): Response {
  const { onError = hidden, sendReasoning = false, ...given } = { ...options };
  if (typeof given.sessionId !== "string" || !given.sessionId)
    throw new ValidationError("A chat requires a `sessionId`");
  let request: ChatRequest;
  try {
    request = readRequest(body);
  } catch (error) {
    return new Response((error as Error).message, { status: 400 });
  }
  const stream =
    "decisions" in request
      ? runner.resumeStream(
          { invocationId: request.invocationId, sessionId: given.sessionId },
          request.decisions,
          given,
        )
      : runner.stream(agentId, request.input, { ...given, ...request.options, pauseForApproval: true });
  const chunks = chunksOf(stream, { onError, sendReasoning }, "decisions" in request ? request.decisions : undefined);
  // The chunks may be waiting for the model, so it is the run's own stream that is left.
  return new Response(
    serverSent(chunks, () => void stream[Symbol.asyncIterator]().return?.()),
    { headers: HEADERS },
  );
}
