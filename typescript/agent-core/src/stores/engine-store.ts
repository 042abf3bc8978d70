import native from "@runner-kit/native";
import type {
  AgentSummary,
  ContextEntry,
  InvocationLog,
  LogFilter,
  Message,
  SessionSummary,
  StoreCall,
} from "@runner-kit/native/types/agent";
import { definitionJson } from "../definition-json.js";
import { argumentJson, call, storableId, task } from "../engine.js";
import { ValidationError } from "../errors.js";
import { keyChecker } from "../keys.js";
import { refuseModelObjects } from "../models.js";
import type { AgentDefinition, AgentInput, UnifiedStore } from "../types.js";

export { keyChecker };

export const checkFilterKeys = keyChecker<LogFilter>("the filter", {
  agentId: true,
  sessionId: true,
  since: true,
  limit: true,
  offset: true,
});

type ArgumentsOf<Method extends keyof UnifiedStore> = Parameters<Required<UnifiedStore>[Method]>;
type ResultOf<Method extends keyof UnifiedStore> = Awaited<ReturnType<Required<UnifiedStore>[Method]>>;

const handles = new WeakMap<object, native.AgentStore>();

export function handleOf(store: object): native.AgentStore | undefined {
  return handles.get(store);
}

/** An entry and the filter that finds it must spell their ids alike. */
export function withStorableOwners<Owned extends LogFilter | undefined>(record: Owned): Owned {
  if (typeof record !== "object" || !record) return record;
  return { ...record, agentId: storableId(record.agentId), sessionId: storableId(record.sessionId) };
}

/** The base of the bundled stores. A runner uses them inside the engine, without passing through these methods. */
export class EngineStore implements UnifiedStore {
  readonly #handle: native.AgentStore;
  readonly #pending = new Set<Promise<unknown>>();

  /** `option` names the argument that gave `location`. */
  protected constructor(
    option: string,
    location: unknown,
    open: (stores: typeof native.AgentStore) => native.AgentStore,
  ) {
    if (typeof location !== "string" || !location)
      throw new ValidationError(`${new.target.name} requires a '${option}'`);
    this.#handle = call(() => open(native.AgentStore));
    handles.set(this, this.#handle);
  }

  #call<Method extends StoreCall["method"]>(method: Method, ...args: ArgumentsOf<Method>): Promise<ResultOf<Method>> {
    const request = { method, args: args.map(storableId) } as StoreCall;
    const started = task((tasks) => this.#handle.call(tasks, argumentJson(request, `The argument of ${method}`)));
    const result = started.finally(() => this.#pending.delete(result));
    this.#pending.add(result);
    return result;
  }

  async #write<Method extends StoreCall["method"]>(method: Method, ...args: ArgumentsOf<Method>): Promise<void> {
    await this.#call(method, ...args);
  }

  getAgent(id: string): Promise<AgentDefinition | null> {
    return this.#call("getAgent", id);
  }

  listAgents(): Promise<AgentSummary[]> {
    return this.#call("listAgents");
  }

  async putAgent(agent: AgentInput): Promise<void> {
    refuseModelObjects(agent);
    await this.#write("putAgent", JSON.parse(definitionJson({ ...agent, id: storableId(agent?.id) })));
  }

  deleteAgent(id: string): Promise<void> {
    return this.#write("deleteAgent", id);
  }

  getMessages(sessionId: string): Promise<Message[]> {
    return this.#call("getMessages", sessionId);
  }

  append(sessionId: string, messages: Message[], meta?: { agentId?: string }): Promise<void> {
    return this.#write("append", sessionId, messages, { agentId: storableId(meta?.agentId) });
  }

  deleteSession(sessionId: string): Promise<void> {
    return this.#write("deleteSession", sessionId);
  }

  listSessions(agentId?: string): Promise<SessionSummary[]> {
    return this.#call("listSessions", agentId);
  }

  getState(sessionId: string, key: string): Promise<string | null> {
    return this.#call("getState", sessionId, key);
  }

  putState(sessionId: string, key: string, value: string): Promise<void> {
    return this.#write("putState", sessionId, key, value);
  }

  deleteState(sessionId: string, key: string): Promise<boolean> {
    return this.#call("deleteState", sessionId, key);
  }

  getContext(contextId: string): Promise<ContextEntry[]> {
    return this.#call("getContext", contextId);
  }

  addContext(contextId: string, entry: Omit<ContextEntry, "contextId"> & { contextId?: string }): Promise<void> {
    return this.#write("addContext", contextId, { ...entry, contextId });
  }

  removeContext(contextId: string, invocationId: string): Promise<void> {
    return this.#write("removeContext", contextId, invocationId);
  }

  clearContext(contextId: string): Promise<void> {
    return this.#write("clearContext", contextId);
  }

  log(entry: InvocationLog): Promise<void> {
    return this.#write("log", withStorableOwners({ ...entry, id: storableId(entry?.id) }));
  }

  async getLogs(filter?: LogFilter): Promise<InvocationLog[]> {
    checkFilterKeys(filter);
    return this.#call("getLogs", withStorableOwners(filter));
  }

  getLog(id: string): Promise<InvocationLog | null> {
    return this.#call("getLog", id);
  }

  /** Waits for the calls that are under way. It may be repeated. */
  async close(): Promise<void> {
    await Promise.allSettled(this.#pending);
    await this.#write("close");
  }
}
