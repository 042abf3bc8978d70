// Which of a runner's four stores a method belongs to.
import { fromJson } from "@runner-kit/internal/json";
import type { StoreCall } from "@runner-kit/native/types/agent";
import { definitionJson } from "../definition-json.js";
import type { AgentStore, ContextStore, LogStore, SessionStore } from "../types.js";
import { EngineStore } from "./engine-store.js";

export interface Stores {
  agents: AgentStore;
  sessions: SessionStore;
  contexts: ContextStore;
  logs: LogStore;
}

type Methods = Record<string, (...args: unknown[]) => unknown>;

const METHODS: Record<keyof Stores, string[]> = {
  agents: ["getAgent", "listAgents", "putAgent", "deleteAgent"],
  sessions: ["getMessages", "append", "deleteSession", "listSessions", "getState", "putState", "deleteState"],
  contexts: ["getContext", "addContext", "removeContext", "clearContext"],
  logs: ["log", "getLogs", "getLog"],
};
const CONCERNS = Object.keys(METHODS) as (keyof Stores)[];
const BUILT_IN = Object.getOwnPropertyDescriptors<object>(EngineStore.prototype);

/** True of a user's own store, and of a bundled one whose methods a subclass or a spy has replaced. */
export function isCalledBack(stores: Stores, concern: keyof Stores): boolean {
  const store = stores[concern] as unknown as Methods;
  return METHODS[concern].some((method) => store[method] !== BUILT_IN[method]?.value);
}

export async function callStore(stores: Stores, { method, args }: StoreCall): Promise<unknown> {
  const concern = CONCERNS.find((candidate) => METHODS[candidate].includes(method)) as keyof Stores;
  const store = stores[concern] as unknown as Methods;
  if (typeof store[method] !== "function") throw new Error(`it has no ${method} method`);
  const result = await store[method](...args.map((argument) => argument ?? undefined));
  if (method === "getAgent") return fromJson(definitionJson(result));
  // What a write returns, such as a driver's own result object, need not be JSON.
  return /^(get|list|deleteState)/.test(method) ? result : null;
}
