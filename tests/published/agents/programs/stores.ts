import {
  type AgentDefinition,
  type AgentStore,
  type AgentSummary,
  type ContextStore,
  createRunner,
  defineAgent,
  JsonFileStore,
  type LogStore,
  type Message,
  type SessionStore,
  type SessionSummary,
  type UnifiedStore,
} from "@agent-runner/core";
import { PostgresStore } from "@agent-runner/store-postgres";
import { SqliteStore } from "@agent-runner/store-sqlite";
import { ask, model, show } from "./shared.js";

class OwnAgents implements AgentStore {
  readonly #agents = new Map<string, AgentDefinition>();
  async getAgent(id: string): Promise<AgentDefinition | null> {
    return this.#agents.get(id) ?? null;
  }
  async listAgents(): Promise<AgentSummary[]> {
    return [...this.#agents.values()];
  }
  async putAgent(agent: AgentDefinition): Promise<void> {
    this.#agents.set(agent.id, agent);
  }
  async deleteAgent(id: string): Promise<void> {
    this.#agents.delete(id);
  }
}

class OwnSessions implements SessionStore {
  readonly #sessions = new Map<string, Message[]>();
  async getMessages(id: string): Promise<Message[]> {
    return this.#sessions.get(id) ?? [];
  }
  async append(id: string, messages: Message[]): Promise<void> {
    this.#sessions.set(id, [...(await this.getMessages(id)), ...messages]);
  }
  async deleteSession(id: string): Promise<void> {
    this.#sessions.delete(id);
  }
  async listSessions(): Promise<SessionSummary[]> {
    return [...this.#sessions].map(([sessionId, all]) => ({
      sessionId,
      messageCount: all.length,
      createdAt: all[0].timestamp,
      updatedAt: all[all.length - 1].timestamp,
    }));
  }
}

const porter = defineAgent({ id: "porter", name: "Porter", systemPrompt: "Mind the door.", model });
const durable: Record<string, () => UnifiedStore> = {
  files: () => new JsonFileStore("./data"),
  sqlite: () => new SqliteStore("./library.db"),
};
const { DATABASE_URL } = process.env;
if (DATABASE_URL) durable.postgres = () => new PostgresStore(DATABASE_URL);

for (const [name, open] of Object.entries(durable)) {
  const first = createRunner({ store: open() });
  await first.agents.putAgent(porter);
  await ask(first, "porter", "My card is 5150", { sessionId: "visit" });
  await first.shutdown();
  const second = createRunner({ store: open() });
  show(name, (await ask(second, "porter", "Which card is mine?", { sessionId: "visit" })).output);
  await second.shutdown();
}

const [agentStore, sessionStore] = [new OwnAgents(), new OwnSessions()];
const rest: LogStore & ContextStore = new SqliteStore(":memory:");
const split = createRunner({ agentStore, sessionStore, logStore: rest, contextStore: rest });
await agentStore.putAgent(porter);
await ask(split, "porter", "My card is 5150", { sessionId: "visit" });
const { output } = await ask(split, "porter", "Which card is mine?", { sessionId: "visit" });
show("split", [output, (await sessionStore.listSessions())[0].messageCount, (await rest.getLogs()).length]);
await split.shutdown();
