// OpenTelemetry spans, made through the user's tracer.
import { createRequire } from "node:module";
import { messageOf } from "@runner-kit/internal/values";
import type { TokenUsage, ToolCallRecord } from "@runner-kit/native/types/agent";
import { type GenAiAttributes, ofModel, ofUsage, spanName } from "./gen-ai.js";
import { keyChecker } from "./keys.js";

type Attributes = Record<string, string | number | boolean>;

export interface OTelSpan {
  setAttribute(key: string, value: string | number | boolean): unknown;
  setStatus(status: { code: number; message?: string }): unknown;
  recordException(exception: Error | string): unknown;
  end(): unknown;
  spanContext(): unknown;
}

export interface OTelTracer {
  // biome-ignore lint/suspicious/noExplicitAny: OpenTelemetry's own `Context`, which may not be installed
  startSpan(name: string, options?: { attributes?: Attributes; kind?: number }, context?: any): OTelSpan;
}

export interface TelemetryConfig {
  /** Default: the global tracer, if `@opentelemetry/api` is installed. */
  tracer?: OTelTracer;
  /** Default: `agent-runner`. */
  tracerName?: string;
  recordIO?: boolean;
  recordToolIO?: boolean;
  baseAttributes?: Attributes;
  /** Names spans as the GenAI conventions do, such as `chat gpt-5`, in place of `agent.model.call`. */
  genAiSpanNames?: boolean;
}

interface Api {
  trace: { getTracer(name: string): OTelTracer; setSpan(context: unknown, span: OTelSpan): unknown };
  context: { active(): unknown; with<T>(context: unknown, work: () => T): T };
}

interface Tracing extends TelemetryConfig {
  api?: Api;
}

const MAX_TEXT = 4096;
const [OK, ERROR] = [1, 2];
const CLIENT_KIND = 2;

const checkConfigKeys = keyChecker<TelemetryConfig>("`telemetry`", {
  tracer: true,
  tracerName: true,
  recordIO: true,
  recordToolIO: true,
  baseAttributes: true,
  genAiSpanNames: true,
});

function loadApi(): Api | undefined {
  try {
    return createRequire(import.meta.url)("@opentelemetry/api");
  } catch {
    return undefined;
  }
}

function usageAttributes(usage: TokenUsage): Attributes {
  const { promptTokens, completionTokens, totalTokens } = usage;
  return {
    "usage.prompt_tokens": promptTokens,
    "usage.completion_tokens": completionTokens,
    "usage.total_tokens": totalTokens,
  };
}

type Given = Partial<Attributes> | GenAiAttributes;

/** Ours go under `agent.`. */
function prefixed(attributes: Given): Attributes {
  const known = Object.entries(attributes).filter(([, value]) => value !== undefined);
  const cut = (value: unknown): unknown => (typeof value === "string" ? value.slice(0, MAX_TEXT) : value);
  return Object.fromEntries(
    known.map(([key, value]) => [/^(gen_ai|error)\./.test(key) ? key : `agent.${key}`, cut(value)]),
  ) as Attributes;
}

export class AgentSpan {
  readonly #span: OTelSpan | undefined;
  readonly #context: unknown;
  #hasEnded = false;

  constructor(
    protected readonly tracing: Tracing,
    name: string,
    attributes: Given,
    parent?: AgentSpan,
  ) {
    const { tracer, api, baseAttributes } = tracing;
    const context = parent ? parent.#context : api?.context.active();
    const kind = attributes["gen_ai.operation.name"] === "chat" && { kind: CLIENT_KIND };
    const options = { attributes: { ...baseAttributes, ...prefixed(attributes) }, ...kind };
    this.#span = tracer?.startSpan(tracing.genAiSpanNames ? spanName(attributes) : name, options, context);
    this.#context = this.#span && api?.trace.setSpan(context, this.#span);
  }

  /** Runs `work` with this span active, so that spans started inside it are its children. */
  within<T>(work: () => T): T {
    return this.tracing.api && this.#context ? this.tracing.api.context.with(this.#context, work) : work();
  }

  end(): void {
    this.#finish({ code: OK });
  }

  /** Also ends the span. */
  error(error: Error | string): void {
    if (!this.#hasEnded && error instanceof Error) this.#span?.recordException(error);
    if (!this.#hasEnded) this.set({ "error.type": error instanceof Error ? error.name : "_OTHER" });
    this.#finish({ code: ERROR, message: messageOf(error) });
  }

  protected set(attributes: Given): void {
    if (this.#span)
      for (const [key, value] of Object.entries(prefixed(attributes))) this.#span.setAttribute(key, value);
  }

  #finish(status: { code: number; message?: string }): void {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    this.#span?.setStatus(status);
    this.#span?.end();
  }
}

export class ModelCallSpan extends AgentSpan {
  setResult(result: { usage: TokenUsage; finishReason?: string; toolCallCount: number; model?: string }): void {
    const { usage, finishReason, toolCallCount, model } = result;
    this.set({ ...usageAttributes(usage), tool_call_count: toolCallCount, finish_reason: finishReason, model });
    this.set({
      ...ofUsage(usage),
      ...ofModel(model),
      "gen_ai.response.finish_reasons": finishReason && [finishReason],
    });
  }
}

export class ToolCallSpan extends AgentSpan {
  setResult({ duration, error, input, output }: ToolCallRecord): void {
    this.set({ "tool.duration_ms": duration, "tool.error": error });
    if (!this.tracing.recordToolIO) return;
    const [given, got] = [JSON.stringify(input), JSON.stringify(output)];
    this.set({
      "tool.input": given,
      "tool.output": got,
      "gen_ai.tool.call.arguments": given,
      "gen_ai.tool.call.result": got,
    });
  }
}

export class InvokeSpan extends AgentSpan {
  modelCall({ model, step }: { model: string; step: number }): ModelCallSpan {
    return new ModelCallSpan(
      this.tracing,
      "agent.model.call",
      { model, step, "gen_ai.operation.name": "chat", ...ofModel(model) },
      this,
    );
  }

  toolCall({ toolName, toolCallId }: { toolName: string; toolCallId: string }): ToolCallSpan {
    return new ToolCallSpan(
      this.tracing,
      "agent.tool.execute",
      {
        "tool.name": toolName,
        "tool.call.id": toolCallId,
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": toolName,
        "gen_ai.tool.call.id": toolCallId,
        "gen_ai.tool.type": "function",
      },
      this,
    );
  }

  setResult(result: {
    output?: string;
    usage: TokenUsage;
    duration: number;
    toolCallCount: number;
    stepCount: number;
    model?: string;
  }): void {
    const { usage, duration, toolCallCount, stepCount, model } = result;
    const output = this.tracing.recordIO ? result.output : undefined;
    this.set({
      ...usageAttributes(usage),
      ...ofUsage(usage),
      duration_ms: duration,
      tool_call_count: toolCallCount,
      step_count: stepCount,
      model,
      output,
    });
  }
}

export interface InvokeStart {
  agentId: string;
  agentName?: string;
  invocationId: string;
  model: string;
  sessionId?: string;
  contextIds?: string[];
  input?: string;
}

export class Telemetry {
  readonly #tracing: Tracing;

  constructor(config?: TelemetryConfig) {
    checkConfigKeys(config);
    const api = config && loadApi();
    this.#tracing = {
      ...config,
      api,
      tracer: config?.tracer ?? api?.trace.getTracer(config?.tracerName ?? "agent-runner"),
    };
  }

  get enabled(): boolean {
    return this.#tracing.tracer !== undefined;
  }

  startInvoke(start: InvokeStart, parent?: AgentSpan): InvokeSpan {
    const attributes = {
      id: start.agentId,
      "invocation.id": start.invocationId,
      model: start.model,
      "session.id": start.sessionId,
      "context.ids": start.contextIds?.length ? start.contextIds.join(",") : undefined,
      input: this.#tracing.recordIO ? start.input : undefined,
      "gen_ai.operation.name": "invoke_agent",
      "gen_ai.agent.id": start.agentId,
      "gen_ai.agent.name": start.agentName,
      "gen_ai.conversation.id": start.sessionId,
      ...ofModel(start.model),
    };
    return new InvokeSpan(this.#tracing, "agent.invoke", attributes, parent);
  }
}
