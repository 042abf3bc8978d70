import { streaming } from "@runner-kit/internal/channel";
import { fromJson } from "@runner-kit/internal/json";
import native from "@runner-kit/native";
import type {
  ContextEntry,
  Conversation,
  EvalResult,
  InvokeResult,
  LogFilter,
  Settings,
  ToolInfo,
} from "@runner-kit/native/types/agent";
import { RegisteredObjects } from "./ai-sdk/objects.js";
import { Caller, type Parts } from "./caller.js";
import { definitionJson, validatorOf } from "./definition-json.js";
import { argumentJson, call, requireText, storableId, task } from "./engine.js";
import { type EvalOptions, evaluate, type Invoke } from "./eval.js";
import { keyChecker } from "./keys.js";
import { clientsOf, MCPClientManager, type MCPServerDetails, type MCPServerStatus } from "./mcp/clients.js";
import { modelObjectsIn, withDefaultModel } from "./models.js";
import { AISDKModelProvider, vendorsOf } from "./provider.js";
import { checkFilterKeys, handleOf, withStorableOwners } from "./stores/engine-store.js";
import { MemoryStore } from "./stores/local.js";
import { Telemetry } from "./telemetry.js";
import { registerTool } from "./tools.js";
import type * as types from "./types.js";

/** As long as the engine waits for pending writes. */
const CLOSE_TIMEOUT_MS = 5000;

const checkConfigKeys = keyChecker<types.RunnerConfig>("the runner's config", {
  store: true,
  agentStore: true,
  sessionStore: true,
  contextStore: true,
  logStore: true,
  tools: true,
  mcp: true,
  modelProvider: true,
  providers: true,
  telemetry: true,
  session: true,
  context: true,
  defaults: true,
  retry: true,
  maxRecursionDepth: true,
  maxToolConcurrency: true,
  prices: true,
  logMessages: true,
});
const checkMcpKeys = keyChecker<NonNullable<types.RunnerConfig["mcp"]>>("`mcp`", { servers: true });

const parts = new WeakMap<Runner, Parts>();

/** For the modules that build on a runner. */
export function partsOf(runner: Runner): Parts {
  const found = parts.get(runner);
  if (!found) throw new TypeError("Expected a Runner from createRunner()");
  return found;
}

export class Runner {
  readonly #parts: Parts;
  readonly #mcp: MCPClientManager;
  #closing: Promise<unknown> | undefined;

  readonly tools = {
    list: (): ToolInfo[] => fromJson(this.#parts.engine.tools()),
    get: (name: string): ToolInfo | undefined => this.tools.list().find((tool) => tool.name === name),
    /** Validates the input and runs one tool, outside any invocation. */
    execute: (
      name: string,
      input: unknown,
      options?: Pick<types.InvokeOptions, "toolContext" | "signal" | "approveToolCall">,
    ): Promise<unknown> => new Caller(this.#parts, options).executeTool(name, input),
  };

  readonly context = {
    get: async (contextId: string): Promise<ContextEntry[]> => this.contexts.getContext(contextId),
    add: async (contextId: string, entry: Omit<ContextEntry, "contextId">): Promise<void> =>
      this.contexts.addContext(contextId, { ...entry, contextId }),
    clear: async (contextId: string): Promise<void> => this.contexts.clearContext(contextId),
  };

  readonly mcp = {
    /** Connects now, rather than on first need. */
    connect: (): Promise<void> => this.#mcp.initialize(),
    status: (): MCPServerStatus[] => this.#mcp.getStatus(),
    serverStatus: (name: string): MCPServerDetails | null => this.#mcp.getServerStatus(name),
  };

  readonly runnerConfig: Omit<types.RunnerConfig, "defaults"> & Settings;

  constructor(runnerConfig: types.RunnerConfig = {}) {
    const config = withDefaultModel(runnerConfig);
    this.runnerConfig = config;
    checkConfigKeys(config);
    checkMcpKeys(config.mcp);
    const shared = config.store ?? new MemoryStore();
    const stores = {
      agents: config.agentStore ?? shared,
      sessions: config.sessionStore ?? shared,
      contexts: config.contextStore ?? shared,
      logs: config.logStore ?? shared,
    };
    const model = config.modelProvider ?? new AISDKModelProvider(config.providers);
    this.#mcp = new MCPClientManager(config.mcp?.servers ?? {});
    const { session, context, defaults, retry, maxRecursionDepth, maxToolConcurrency, prices, logMessages } = config;
    const settings = argumentJson(
      { session, context, defaults, retry, maxRecursionDepth, maxToolConcurrency, prices, logMessages },
      "The config",
    );
    const [agents, sessions, contexts, logs] = Object.values(stores).map(handleOf);
    const engine = call(
      () => new native.AgentRunner(settings, clientsOf(this.#mcp), vendorsOf(model), agents, sessions, contexts, logs),
    );
    const telemetry = new Telemetry(config.telemetry);
    this.#parts = {
      engine,
      stores,
      model,
      modelObjects: new RegisteredObjects(),
      tools: new Map(),
      validators: new Map(),
      telemetry,
    };
    parts.set(this, this.#parts);
    for (const tool of config.tools ?? []) this.registerTool(tool);
  }

  get agents(): types.AgentStore {
    return this.#parts.stores.agents;
  }

  get sessions(): types.SessionStore {
    return this.#parts.stores.sessions;
  }

  get contexts(): types.ContextStore {
    return this.#parts.stores.contexts;
  }

  get logs(): types.LogStore {
    return this.#parts.stores.logs;
  }

  get model(): types.ModelProvider {
    return this.#parts.model;
  }

  /** In memory only. It replaces a registered agent of the same id, and hides a stored one. */
  registerAgent(agent: Omit<types.AgentInput, "model"> & Partial<Pick<types.AgentInput, "model">>): void {
    const id = storableId(agent?.id);
    const validator = validatorOf(agent?.outputSchema);
    call(() => this.#parts.engine.registerAgent(definitionJson({ ...agent, id }), validator !== undefined));
    this.#parts.modelObjects.set(id, modelObjectsIn(agent));
    // An invocation of the agent that this replaces may still ask for its validator.
    if (validator) this.#parts.validators.set(id, validator);
  }

  /** Whether the agent was registered in code, rather than stored. */
  isRegistered(agentId: string): boolean {
    return this.#parts.engine.isRegistered(storableId(agentId));
  }

  listAgents(): Promise<types.AgentDefinition[]> {
    return new Caller(this.#parts).run((engine, tasks, callbacks) => engine.definitions(tasks, callbacks));
  }

  /** A registered agent, else a stored one. Rejects with `AgentNotFoundError`. */
  getAgent(agentId: string): Promise<types.AgentDefinition> {
    return this.#definition(agentId);
  }

  #definition(agentId: string, signal?: AbortSignal): Promise<types.AgentDefinition> {
    return new Caller(this.#parts, { signal }).run((engine, tasks, callbacks) =>
      engine.definition(tasks, callbacks, storableId(agentId)),
    );
  }

  registerTool(tool: types.ToolDefinition): void {
    registerTool(this.#parts, tool);
  }

  invoke<Output>(
    agentId: types.AgentId<Output>,
    input: string,
    options?: types.InvokeOptions,
  ): Promise<types.ResultOf<Output>>;
  invoke(agentId: string, input: string, options?: types.InvokeOptions): Promise<InvokeResult>;
  invoke(agentId: string, input: string, options?: types.InvokeOptions): Promise<InvokeResult> {
    return new Caller(this.#parts, { ...options }).invoke(agentId, input);
  }

  /** Starts at once. Leaving the loop before `done` cancels the run. */
  stream<Output>(
    agentId: types.AgentId<Output>,
    input: string,
    options?: types.InvokeOptions,
  ): types.InvokeStream<Output>;
  stream(agentId: string, input: string, options?: types.InvokeOptions): types.InvokeStream;
  stream(agentId: string, input: string, options?: types.InvokeOptions): types.InvokeStream {
    return this.#stream(options, (caller) => caller.invoke(agentId, input));
  }

  /** Goes on with a run that has paused for approval, in any process. A second try rejects with `NotPausedError`. */
  resume(run: types.PausedRun, decisions: types.Decisions, options?: types.ResumeOptions): Promise<InvokeResult> {
    return new Caller(this.#parts, { ...options, sessionId: run?.sessionId }).resume(run?.invocationId, decisions);
  }

  resumeStream(run: types.PausedRun, decisions: types.Decisions, options?: types.ResumeOptions): types.InvokeStream {
    return this.#stream({ ...options, sessionId: run?.sessionId }, (caller) =>
      caller.resume(run?.invocationId, decisions),
    );
  }

  #stream(
    options: types.InvokeOptions | undefined,
    start: (caller: Caller) => Promise<InvokeResult>,
  ): types.InvokeStream {
    const { channel, result } = streaming<types.StreamEvent, InvokeResult>(options?.signal, (signal, emit) =>
      start(new Caller(this.#parts, { ...options, signal }, { emit })),
    );
    return { result, [Symbol.asyncIterator]: () => channel };
  }

  /** A session without the turns that were regenerated, and its runs that wait for approval. */
  async conversation(sessionId: string): Promise<Conversation> {
    const id = storableId(requireText(sessionId, "sessionId"));
    return new Caller(this.#parts).run((engine, tasks, callbacks) => engine.conversation(tasks, callbacks, id));
  }

  /** Of the logs that the filter finds, such as a session's. Undefined if one of them has no `cost`. */
  async cost(filter: LogFilter = {}): Promise<number | undefined> {
    checkFilterKeys(filter);
    const json = argumentJson(withStorableOwners(filter), "The filter");
    return (
      (await new Caller(this.#parts).run((engine, tasks, callbacks) => engine.cost(tasks, callbacks, json))) ??
      undefined
    );
  }

  /** Runs the agent's test cases, each without a session. */
  async eval(agentId: string, options?: EvalOptions): Promise<EvalResult> {
    const invoke: Invoke = (id, input, given) => this.invoke(id, input, given);
    const agent = await this.#definition(agentId, options?.signal);
    return evaluate(this.#parts, agent, { ...options, invoke, hasJudge: true });
  }

  /** Waits for pending writes, then closes MCP connections and stores. It never rejects or hangs, and may be repeated. */
  async shutdown(): Promise<void> {
    await Promise.allSettled([task((tasks) => this.#parts.engine.shutDown(tasks)), this.#mcp.shutdown()]);
    const stores = new Set<Partial<types.UnifiedStore> | undefined>([
      ...Object.values(this.#parts.stores),
      this.runnerConfig.store,
    ]);
    this.#closing ??= closeStores([...stores]);
    await this.#closing;
  }
}

async function closeStores(stores: (Partial<types.UnifiedStore> | undefined)[]): Promise<void> {
  const closing = Promise.allSettled(stores.map(async (store) => store?.close?.()));
  let timer: NodeJS.Timeout | undefined;
  const timeout = new Promise((resolve) => {
    timer = setTimeout(resolve, CLOSE_TIMEOUT_MS);
  });
  await Promise.race([closing, timeout]);
  clearTimeout(timer);
}

export function createRunner(config?: types.RunnerConfig): Runner {
  return new Runner(config);
}
