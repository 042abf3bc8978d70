// A run's events as the chunks of the AI SDK's UI message stream.
import { randomUUID } from "node:crypto";
import type { ToolCallRecord } from "@runner-kit/native/types/agent";
import type { InvokeStream, StreamEvent } from "../types.js";
import { approvalId, type Decisions } from "./request.js";

export type Chunk = { type: string; [field: string]: unknown };

export interface Showing {
  /** What the reader is told of a failed run or tool. Default: nothing of its cause, which the log has. */
  onError(error: unknown): string;
  /** Default: true. */
  sendReasoning: boolean;
}

const FINISH_REASONS = ["stop", "length", "content-filter", "error"];

function outcomeOf(
  { id: toolCallId, output, error }: ToolCallRecord,
  { onError }: Showing,
  decisions: Decisions,
): Chunk {
  if (error === undefined) return { type: "tool-output-available", toolCallId, output: output ?? null };
  if (decisions[toolCallId]?.approved === false) return { type: "tool-output-denied", toolCallId };
  return { type: "tool-output-error", toolCallId, errorText: onError(new Error(error)) };
}

class Translator {
  /** The text or reasoning that is being written. */
  #open: { kind: string; id: string } | undefined;
  #announced = new Set<string>();
  #isInStep: boolean;

  /** A resumed run begins in the step that it paused in, whose calls the client has. */
  constructor(
    private readonly showing: Showing,
    private decisions: Decisions | undefined,
  ) {
    this.#isInStep = !!decisions;
  }

  *closePart(): Generator<Chunk> {
    if (this.#open) yield { type: `${this.#open.kind}-end`, id: this.#open.id };
    this.#open = undefined;
  }

  *translate(event: StreamEvent): Generator<Chunk> {
    if (!this.#isInStep) yield { type: "start-step" };
    this.#isInStep = true;
    if (event.type === "text-delta" || event.type === "reasoning-delta") {
      if (event.type === "text-delta" || this.showing.sendReasoning) yield* this.#write(event.type, event.text);
      return;
    }
    yield* this.closePart();
    switch (event.type) {
      case "tool-input-delta":
        if (!this.#announced.has(event.id))
          yield { type: "tool-input-start", toolCallId: event.id, toolName: event.name };
        this.#announced.add(event.id);
        return yield { type: "tool-input-delta", toolCallId: event.id, inputTextDelta: event.text };
      case "tool-call-start":
      case "approval-request": {
        const { id: toolCallId, name: toolName } = event.toolCall;
        if (!this.decisions) yield { type: "tool-input-available", toolCallId, toolName, input: event.input };
        if (event.type === "approval-request")
          yield { type: "tool-approval-request", toolCallId, approvalId: approvalId(event.invocationId, toolCallId) };
        return;
      }
      case "tool-call-end":
        return yield outcomeOf(event.toolCall, this.showing, this.decisions ?? {});
      case "step-complete":
        [this.#isInStep, this.decisions, this.#announced] = [false, undefined, new Set()];
        return yield { type: "finish-step" };
      case "done": {
        const { finishReason: reason, pause } = event.result;
        yield { type: "finish-step" };
        yield {
          type: "finish",
          finishReason: pause ? "tool-calls" : FINISH_REASONS.includes(reason) ? reason : "other",
        };
      }
    }
  }

  *#write(type: string, delta: string): Generator<Chunk> {
    const kind = type.replace("-delta", "");
    if (this.#open?.kind !== kind) {
      yield* this.closePart();
      this.#open = { kind, id: randomUUID() };
      yield { type: `${kind}-start`, id: this.#open.id };
    }
    yield { type, id: this.#open.id, delta };
  }
}

export async function* chunksOf(stream: InvokeStream, showing: Showing, decisions?: Decisions): AsyncGenerator<Chunk> {
  const translator = new Translator(showing, decisions);
  yield { type: "start" };
  try {
    for await (const event of stream) yield* translator.translate(event);
  } catch (error) {
    yield* translator.closePart();
    yield { type: "error", errorText: showing.onError(error) };
  }
}
