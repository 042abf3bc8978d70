import type { AgentDefinition, ToolCallRecord } from "@agent-runner/core";
import { type ReactNode, useId } from "react";
import { api, type Resource, useAction, useResource } from "./api";
import { Empty, elapsed, Problem } from "./basics";
import { Link } from "./router";

export * from "./basics";

export const json = (value: unknown): string => JSON.stringify(value, null, 2) ?? "";
export const percent = (share: number): string => `${Math.round(share * 100)}%`;

/** In the currency of the runner's `prices`, which has no name here. */
export const money = (cost: number): string =>
  cost.toLocaleString(
    [],
    cost < 1 ? { maximumSignificantDigits: 3 } : { minimumFractionDigits: 2, maximumFractionDigits: 2 },
  );
/** For `Stats`. */
export const costStat = (cost?: number): Record<string, string> => (cost === undefined ? {} : { Cost: money(cost) });

export function Header({ title, about, children }: { title: string; about: string; children?: ReactNode }) {
  return (
    <header>
      <title>{`${title} · Studio`}</title>
      <div className="grow">
        <h1>{title}</h1>
        <p className="muted">{about}</p>
      </div>
      {children}
    </header>
  );
}

export const NotFound = ({ kind, id }: { kind: string; id?: string }) => (
  <Empty title={`${kind} not found`}>
    There is none called <code>{id}</code>.
  </Empty>
);

export const Verdict = ({ passed }: { passed: boolean }) => (
  <span className={passed ? "badge good" : "badge bad"}>{passed ? "Passed" : "Failed"}</span>
);

/** Shows `empty` in place of an empty list. */
export function Loaded<T>({
  from,
  empty,
  children,
}: {
  from: Resource<T>;
  empty?: ReactNode;
  children(data: T): ReactNode;
}) {
  if (from.error)
    return (
      <div className="empty">
        <Problem error={from.error} />
        <button type="button" onClick={from.reload}>
          Try again
        </button>
      </div>
    );
  if (from.data === undefined)
    return (
      <p className="empty loading muted" role="status">
        Loading…
      </p>
    );
  return empty && Array.isArray(from.data) && !from.data.length ? empty : children(from.data);
}

/** A file written by hand may hold anything where the pages expect text. */
async function loadAgents(route: string): Promise<AgentDefinition[]> {
  const text = (value: unknown) => (typeof value === "string" && value ? value : undefined);
  const agents = await api<AgentDefinition[]>(route);
  return agents.map((agent) => ({
    ...agent,
    name: text(agent.name) ?? agent.id,
    description: text(agent.description),
  }));
}

export const useAgents = () => useResource("/agents", loadAgents);

export function WithAgents({ children }: { children(agents: AgentDefinition[]): ReactNode }) {
  const empty = (
    <Empty title="No agents yet">
      <Link href="/new-agent">Create an agent</Link>, or register one in code.
    </Empty>
  );
  return (
    <Loaded from={useAgents()} empty={empty}>
      {children}
    </Loaded>
  );
}

export function AgentSelect({
  agents,
  value,
  onValue,
  all,
}: {
  agents?: AgentDefinition[];
  value: string;
  onValue(id: string): void;
  all?: boolean;
}) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>Agent</label>
      <select id={id} value={value} onChange={(event) => onValue(event.target.value)}>
        {all && <option value="">All agents</option>}
        {agents?.map((agent) => (
          <option key={agent.id} value={agent.id}>
            {agent.name}
          </option>
        ))}
      </select>
    </div>
  );
}

export function Delete({
  route,
  what,
  verb = "Delete",
  onDone,
}: {
  route: string;
  what: string;
  verb?: string;
  onDone(): void;
}) {
  const { run, error } = useAction();
  const ask = () => confirm(`${verb} ${what}? This cannot be undone.`) && run(() => api(route, "DELETE").then(onDone));
  return (
    <>
      <button type="button" className="danger" aria-label={`${verb} ${what}`} onClick={ask}>
        {verb}
      </button>
      <Problem error={error} />
    </>
  );
}

export const Text = ({ label, children }: { label: string; children: string }) => (
  <div>
    <p className="caption">{label}</p>
    <pre>{children || "(empty)"}</pre>
  </div>
);

/** A call with no duration has not ended. */
export type ShownCall = Partial<ToolCallRecord> & { inputSoFar?: string; isWaiting?: boolean };

export function ToolCall({ call, live }: { call: ShownCall; live?: boolean }) {
  const underWay = call.isWaiting ? "Needs approval" : "Running…";
  const state = call.duration === undefined ? (live ? underWay : "Stopped") : elapsed(call.duration);
  return (
    <details className="tool-call">
      <summary>
        <code className="grow">{call.name}</code>
        <span className={call.error ? "badge bad" : "badge"}>{call.error ? "Failed" : state}</span>
      </summary>
      <div className="columns">
        <Text label="Input">{call.inputSoFar ?? json(call.input)}</Text>
        <Text label={call.error ? "Error" : "Output"}>{call.error ?? json(call.output)}</Text>
      </div>
    </details>
  );
}

/** For lists that only grow at the end, whose items have no id. */
export const numbered = <T,>(items: T[] = []) => items.map((item, position) => ({ item, key: position }));
