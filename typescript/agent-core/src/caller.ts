// One caller's side of a task: its signal, its toolContext, and the objects that the engine may call.
import { type JsonString, toJson } from "@runner-kit/internal/json";
import type { OpenCall } from "@runner-kit/internal/open-call";
import { parse, type Schema } from "@runner-kit/internal/schema";
import { isToolContent } from "@runner-kit/internal/tool-content";
import { messageOf } from "@runner-kit/internal/values";
import type native from "@runner-kit/native";
import type {
  Callbacks,
  InvokeResult,
  InvokeSettings,
  Notice,
  OutputCheck,
  Request,
  ToolCallRecord,
  ToolOutcome,
  ToolUse,
} from "@runner-kit/native/types/agent";
import type { AISDKCalls } from "./ai-sdk/calls.js";
import type { RegisteredObjects } from "./ai-sdk/objects.js";
import { argumentJson, Exceptions, requireText, storableId, task } from "./engine.js";
import { AgentRunnerError, ValidationError } from "./errors.js";
import { keyChecker } from "./keys.js";
import { modelConfigOf } from "./models.js";
import { aiSdkCallsOf, isBuiltInProvider, readVariables } from "./provider.js";
import { ProviderCallbacks } from "./provider-callbacks.js";
import { Spans } from "./spans.js";
import { callStore, isCalledBack, type Stores } from "./stores/concerns.js";
import type { AgentSpan, Telemetry } from "./telemetry.js";
import { describeIssue, needsApproval, runTool, type ToolOwner } from "./tools.js";
import type { Decisions, InvokeOptions, ModelProvider, StreamEvent, ToolContext, ToolDefinition } from "./types.js";

/** All that a runner is made of. */
export interface Parts extends ToolOwner {
  stores: Stores;
  model: ModelProvider;
  modelObjects: RegisteredObjects;
  /** By the id of a registered agent whose `outputSchema` is one. */
  validators: Map<string, Schema>;
  telemetry: Telemetry;
}

export interface Hooks {
  emit?(event: StreamEvent): void;
  parentSpan?: AgentSpan;
  /** The invocation whose tool is the caller. */
  parentId?: string;
  isBackground?: boolean;
  onProgress?(completed: number, total: number, name: string): void;
  /** For requests that belong to the task at hand. */
  answer?(request: Request): unknown;
}

type Start<Output> = (
  engine: native.AgentRunner,
  tasks: native.Tasks,
  callbacks: JsonString<Callbacks>,
) => native.TaskId<Output>;

const checkOptionKeys = keyChecker<InvokeOptions>("the options", {
  sessionId: true,
  contextIds: true,
  extraContext: true,
  toolContext: true,
  signal: true,
  model: true,
  maxSteps: true,
  attachments: true,
  approveToolCall: true,
  pauseForApproval: true,
  messageId: true,
  regenerate: true,
  _recursionDepth: true,
});

function settingsOf(options: InvokeOptions, { emit, parentId }: Hooks): InvokeSettings {
  const { sessionId, contextIds, extraContext, maxSteps, attachments, _recursionDepth: depth } = options;
  const encode = (data: Uint8Array | string): string =>
    data instanceof Uint8Array ? Buffer.from(data).toString("base64") : data;
  return {
    sessionId: storableId(sessionId),
    contextIds: Array.isArray(contextIds) ? contextIds.map(storableId) : contextIds,
    attachments: Array.isArray(attachments)
      ? attachments.map((it) => ({ ...it, data: encode(it?.data) }))
      : attachments,
    model: options.model === undefined ? undefined : modelConfigOf(options.model),
    extraContext,
    maxSteps,
    depth,
    pauseForApproval: options.pauseForApproval,
    messageId: options.messageId,
    regenerate: options.regenerate,
    parentId,
    isStreamed: !!emit,
  };
}

export class Caller {
  readonly #exceptions = new Exceptions();
  /** What tools returned, by position: a record gives back the very value, not its JSON. */
  readonly #outputs = new Map<number, unknown>();
  /** What the agent's own validator made of its output. */
  #validated: { parsed: unknown } | undefined;
  #failing: Extract<Notice, { type: "failing" }> | undefined;
  #spans: Spans | undefined;
  #provider: ProviderCallbacks | undefined;
  #aiSdk: AISDKCalls | undefined;
  /** Keeps an agent's model objects alive, should the agent be replaced during the run. */
  modelObjectsEra: object | undefined;

  constructor(
    private readonly parts: Parts,
    private readonly options: InvokeOptions = {},
    private readonly hooks: Hooks = {},
  ) {}

  run<Output>(start: Start<Output>): Promise<Output> {
    const { engine, stores, model, telemetry } = this.parts;
    this.modelObjectsEra = this.parts.modelObjects.era;
    const { signal } = this.options;
    if (signal && typeof signal.addEventListener !== "function")
      return Promise.reject(new ValidationError("`signal` must be an AbortSignal"));
    const callbacks: Callbacks = {
      agents: isCalledBack(stores, "agents"),
      sessions: isCalledBack(stores, "sessions"),
      contexts: isCalledBack(stores, "contexts"),
      logs: isCalledBack(stores, "logs"),
      model: !isBuiltInProvider(model),
      isTraced: telemetry.enabled,
      isCancellable: Boolean(signal),
      isCancelled: signal?.aborted === true,
    };
    return task(
      (tasks) => start(engine, tasks, toJson(callbacks)),
      {
        answer: (request, call) => this.#answer(request, call),
        notice: (notice) => this.#notice(notice),
        isBackground: this.hooks.isBackground,
      },
      this.#exceptions,
    );
  }

  async invoke(agentId: string, input: string): Promise<InvokeResult> {
    const [id, text] = [storableId(requireText(agentId, "agentId")), requireText(input, "input")];
    return this.#conduct((engine, tasks, callbacks, settings) => engine.invoke(tasks, callbacks, id, text, settings));
  }

  async resume(invocationId: string, decisions: Decisions): Promise<InvokeResult> {
    const resumption = argumentJson(
      { invocationId: requireText(invocationId, "invocationId"), decisions },
      "The decisions",
    );
    return this.#conduct((engine, tasks, callbacks, settings) => engine.resume(tasks, callbacks, resumption, settings));
  }

  async #conduct(
    start: (...args: [...Parameters<Start<InvokeResult>>, JsonString<InvokeSettings>]) => native.TaskId<InvokeResult>,
  ): Promise<InvokeResult> {
    checkOptionKeys(this.options);
    const settings = argumentJson(settingsOf(this.options, this.hooks), "The options");
    let result: InvokeResult;
    try {
      result = await this.run((engine, tasks, callbacks) => start(engine, tasks, callbacks, settings));
    } catch (error) {
      const { invocationId, toolCalls = [], cost } = this.#failing ?? {};
      if (invocationId && error instanceof AgentRunnerError)
        Object.assign(
          error,
          { invocationId, toolCalls: this.#restoreOutputs(toolCalls, 0) },
          cost === null ? {} : { cost },
        );
      throw error;
    }
    this.#restoreOutputs(result.toolCalls, 0);
    if (this.#validated) result.parsed = this.#validated.parsed;
    this.hooks.emit?.({ type: "done", result });
    return result;
  }

  async executeTool(name: string, input: unknown): Promise<unknown> {
    checkOptionKeys(this.options);
    const [tool, json] = [requireText(name, "name"), argumentJson(input ?? {}, "The input")];
    const output = await this.run((engine, tasks, callbacks) => engine.executeTool(tasks, callbacks, tool, json));
    return this.#outputs.has(0) ? this.#outputs.get(0) : output;
  }

  #restoreOutputs(records: ToolCallRecord[], first: number): ToolCallRecord[] {
    for (const [offset, record] of records.entries()) {
      if (record.error === undefined && this.#outputs.has(first + offset))
        record.output = this.#outputs.get(first + offset);
    }
    return records;
  }

  #notice(notice: Notice): void {
    switch (notice.type) {
      case "warning":
        process.emitWarning(notice.message, "AgentRunnerWarning");
        break;
      case "failing":
        this.#failing = notice;
        break;
      case "eval-progress":
        this.hooks.onProgress?.(notice.completed, notice.total, notice.name);
        break;
      case "tool-call-end":
        this.#restoreOutputs([notice.toolCall], notice.position);
        this.hooks.emit?.({ type: notice.type, toolCall: notice.toolCall });
        break;
      case "step-complete":
        this.#restoreOutputs(notice.toolCalls, notice.position);
        this.hooks.emit?.({ type: notice.type, step: notice.step, toolCalls: notice.toolCalls });
        break;
      case "span-start":
      case "span-end":
        this.#spans ??= new Spans(this.parts.telemetry, this.#exceptions, this.hooks.parentSpan);
        this.#spans.apply(notice);
        break;
      default:
        this.hooks.emit?.(notice);
    }
  }

  #answer(request: Request, call: OpenCall): unknown {
    switch (request.ask) {
      case "cancellation":
        return new Promise<void>((cancelled) => {
          const onAbort = (): void => cancelled();
          this.options.signal?.addEventListener("abort", onAbort);
          call.onAbort = () => this.options.signal?.removeEventListener("abort", onAbort);
        });
      case "variables":
        return readVariables(request);
      case "store":
        return callStore(this.parts.stores, request.call);
      case "tool":
        return this.#runTool(request.call, call);
      case "needsApproval":
        return needsApproval(this.#toolOf(request.call), request.call.input, this.#contextOf(request.call, call));
      case "approve":
        return this.#approve(request.call);
      case "checkOutput":
        return this.#checkOutput(request.check);
      case "aiSdk":
        this.#aiSdk ??= aiSdkCallsOf(this.parts.model);
        return this.#aiSdk.answer(request, call);
      case "generate":
      case "openStream":
      case "nextText":
      case "streamResult":
        this.#provider ??= new ProviderCallbacks(this.parts.model, this.options.signal);
        return this.#provider.answer(request, call);
      default:
        return this.hooks.answer?.(request);
    }
  }

  async #approve({ id, name, input, agentId, invocationId, sessionId }: ToolUse): Promise<boolean | null> {
    if (!this.options.approveToolCall) return null;
    return (await this.options.approveToolCall({ id, name, input, agentId, invocationId, sessionId })) === true;
  }

  async #checkOutput({ agentId, value, isNested }: OutputCheck): Promise<string[]> {
    const { value: parsed, issues = [] } = await parse(this.parts.validators.get(agentId) as Schema, value);
    if (!isNested) this.#validated = { parsed };
    return issues.map(describeIssue);
  }

  #toolOf({ name }: ToolUse): ToolDefinition {
    return this.parts.tools.get(name) as ToolDefinition;
  }

  #contextOf(use: ToolUse, call: OpenCall): ToolContext {
    const { agentId, invocationId, sessionId, contextIds } = use;
    const { toolContext, approveToolCall, signal } = this.options;
    const span = this.#spans?.get(use.span);
    const invoke: ToolContext["invoke"] = (childId, input, own = {}) => {
      const inherited = signal ?? call.signal;
      const options: InvokeOptions = {
        ...own,
        approveToolCall: own.approveToolCall ?? approveToolCall,
        toolContext: { ...toolContext, ...own.toolContext },
        signal: own.signal ? AbortSignal.any([inherited, own.signal]) : inherited,
        _recursionDepth: use.depth + 1,
      };
      return new Caller(this.parts, options, { parentSpan: span, parentId: invocationId }).invoke(childId, input);
    };
    return {
      ...toolContext,
      ...{ agentId, invocationId, sessionId, contextIds, invoke },
      get signal() {
        return signal ?? call.signal;
      },
    };
  }

  async #runTool(use: ToolUse, call: OpenCall): Promise<ToolOutcome> {
    const span = this.#spans?.get(use.span);
    const run = (): ReturnType<typeof runTool> => runTool(this.#toolOf(use), use.input, this.#contextOf(use, call));
    const { invalid, output } = await (span ? span.within(run) : run());
    if (invalid) return { invalid };
    if (use.position !== undefined) this.#outputs.set(use.position, output);
    return outcomeOf(output);
  }
}

function outcomeOf(output: unknown): ToolOutcome {
  if (isToolContent(output)) return { content: output };
  try {
    const json = JSON.stringify(output ?? null);
    return json === undefined ? { unserialisable: `it is a ${typeof output}` } : { output: json };
  } catch (error) {
    return { unserialisable: messageOf(error) };
  }
}
