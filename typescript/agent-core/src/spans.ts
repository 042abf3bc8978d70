// Turns one task's span notices into the user's spans.
import { messageOf } from "@runner-kit/internal/values";
import type { Notice } from "@runner-kit/native/types/agent";
import type { Exceptions } from "./engine.js";
import type { AgentSpan, InvokeSpan, ModelCallSpan, Telemetry, ToolCallSpan } from "./telemetry.js";

export class Spans {
  readonly #open = new Map<number | null | undefined, InvokeSpan | ModelCallSpan | ToolCallSpan>();

  constructor(
    private readonly telemetry: Telemetry,
    private readonly exceptions: Exceptions,
    private readonly root?: AgentSpan,
  ) {}

  get(id: number | null | undefined): AgentSpan | undefined {
    return this.#open.get(id);
  }

  apply(notice: Extract<Notice, { span: number }>): void {
    try {
      if (notice.type === "span-start") this.#start(notice);
      else this.#end(notice);
    } catch {
      // A tracer that throws must not change an invocation's outcome.
    }
  }

  #start({ span, parent, start }: Extract<Notice, { type: "span-start" }>): void {
    const invocation = this.#open.get(parent) as InvokeSpan;
    if (start.kind === "invoke") this.#open.set(span, this.telemetry.startInvoke(start, this.get(parent) ?? this.root));
    else this.#open.set(span, start.kind === "modelCall" ? invocation.modelCall(start) : invocation.toolCall(start));
  }

  #end({ span: id, result, error }: Extract<Notice, { type: "span-end" }>): void {
    const span = this.#open.get(id);
    this.#open.delete(id);
    if (result) span?.setResult(result as never);
    const failure = error && this.exceptions.rebuild(error);
    if (error) span?.error(failure instanceof Error ? failure : messageOf(failure));
    else span?.end();
  }
}
