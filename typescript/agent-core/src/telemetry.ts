// OpenTelemetry spans, made through the user's tracer.
import { createRequire } from "node:module";
import { messageOf } from "@runner-kit/internal/values";
import type { TokenUsage, ToolCallRecord } from "@runner-kit/native/types/agent";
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
  startSpan(name: string, options?: { attributes?: Attributes }, context?: any): OTelSpan;
}

export interface TelemetryConfig {
  /** Default: the global tracer, if `@opentelemetry/api` is installed. */
  tracer?: OTelTracer;
  /** Default: `agent-runner`. */
  tracerName?: string;
  recordIO?: boolean;
  recordToolIO?: boolean;
  baseAttributes?: Attributes;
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

const checkConfigKeys = keyChecker<TelemetryConfig>("`telemetry`", {
  tracer: true,
  tracerName: true,
  recordIO: true,
  recordToolIO: true,
  baseAttributes: true,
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

function prefixed(attributes: Partial<Attributes>): Attributes {
  const known = Object.entries(attributes).filter(([, value]) => value !== undefined);
  const cut = (value: unknown): unknown => (typeof value === "string" ? value.slice(0, MAX_TEXT) : value);
  return Object.fromEntries(known.map(([key, value]) => [`agent.${key}`, cut(value)])) as Attributes;
}

export class AgentSpan {
  readonly #span: OTelSpan | undefined;
  readonly #context: unknown;
  #hasEnded = false;

  constructor(
    protected readonly tracing: Tracing,
    name: string,
    attributes: Partial<Attributes>,
    parent?: AgentSpan,
  ) {
    const { tracer, api, baseAttributes } = tracing;
    const context = parent ? parent.#context : api?.context.active();
    this.#span = tracer?.startSpan(name, { attributes: { ...baseAttributes, ...prefixed(attributes) } }, context);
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
    this.#finish({ code: ERROR, message: messageOf(error) });
  }

  protected set(attributes: Partial<Attributes>): void {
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
  }
}

export class ToolCallSpan extends AgentSpan {
  setResult({ duration, error, input, output }: ToolCallRecord): void {
    this.set({ "tool.duration_ms": duration, "tool.error": error });
    if (this.tracing.recordToolIO)
      this.set({ "tool.input": JSON.stringify(input), "tool.output": JSON.stringify(output) });
  }
}

export class InvokeSpan extends AgentSpan {
  modelCall({ model, step }: { model: string; step: number }): ModelCallSpan {
    return new ModelCallSpan(this.tracing, "agent.model.call", { model, step }, this);
  }

  toolCall({ toolName, toolCallId }: { toolName: string; toolCallId: string }): ToolCallSpan {
    return new ToolCallSpan(
      this.tracing,
      "agent.tool.execute",
      { "tool.name": toolName, "tool.call.id": toolCallId },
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
    };
    return new InvokeSpan(this.#tracing, "agent.invoke", attributes, parent);
  }
}
