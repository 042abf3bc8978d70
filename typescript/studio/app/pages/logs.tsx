import type { InvocationLog } from "@agent-runner/core";
import { path, useResource } from "../api";
import { BarChart } from "../chart";
import { Link, navigate, query, useQuery } from "../router";
import {
  AgentSelect,
  costStat,
  counted,
  Empty,
  elapsed,
  Field,
  Header,
  Loaded,
  money,
  numbered,
  Problem,
  Stats,
  Text,
  ToolCall,
  useAgents,
  when,
} from "../ui";

const PAGE = 50;

export const Logs = ({ id }: { id?: string }) => (id ? <Detail id={id} /> : <List />);

function List() {
  const search = useQuery();
  const [agentId, sessionId] = [search.get("agentId") ?? "", search.get("sessionId") ?? ""];
  const offset = Math.max(0, Math.floor(Number(search.get("offset"))) || 0);
  const filter = { agentId, sessionId, offset };
  const setFilter = (next: typeof filter) => navigate(`/logs${query(next)}`, { replace: true });
  const agents = useAgents().data;
  const logs = useResource<InvocationLog[]>(
    `${path`/logs?agentId=${agentId}&sessionId=${sessionId}`}&offset=${offset}&limit=${PAGE + 1}`,
  );
  return (
    <>
      <Header title="Logs" about="Every invocation, newest first.">
        <div className="row bar">
          <AgentSelect
            all
            agents={agents}
            value={agentId}
            onValue={(agentId) => setFilter({ sessionId, agentId, offset: 0 })}
          />
          <Field
            label="Session ID"
            value={sessionId}
            onValue={(sessionId) => setFilter({ sessionId, agentId, offset: 0 })}
          />
          <button type="button" onClick={logs.reload}>
            Refresh
          </button>
        </div>
      </Header>
      <Loaded
        from={logs}
        empty={
          <Empty title="No logs">
            {agentId || sessionId ? "Nothing matches this filter." : "Run an agent, and it shows up here."}
          </Empty>
        }
      >
        {(found) => (
          <>
            <Overview logs={found.slice(0, PAGE)} />
            <Table logs={found.slice(0, PAGE)} />
            <div className="row">
              {offset > 0 && (
                <button type="button" onClick={() => setFilter({ ...filter, offset: Math.max(0, offset - PAGE) })}>
                  Newer
                </button>
              )}
              {found.length > PAGE && (
                <button type="button" onClick={() => setFilter({ ...filter, offset: offset + PAGE })}>
                  Older
                </button>
              )}
            </div>
          </>
        )}
      </Loaded>
    </>
  );
}

function Table({ logs }: { logs: InvocationLog[] }) {
  const hasCost = logs.some(({ cost }) => cost !== undefined);
  return (
    <div className="card table">
      <table>
        <thead>
          <tr>
            {["Input", "Agent", "Status", "Tokens", ...(hasCost ? ["Cost"] : []), "Latency", "Time"].map((name) => (
              <th key={name}>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {logs.map((log) => (
            <tr key={log.id}>
              <td>
                <Link href={path`/logs/${log.id}`}>{log.input.slice(0, 200) || log.id}</Link>
              </td>
              <td>{log.agentId}</td>
              <td>
                <span className={log.error ? "badge bad" : "badge good"}>{log.error ? "Error" : "OK"}</span>
              </td>
              <td>{log.usage.totalTokens.toLocaleString()}</td>
              {hasCost && <td>{log.cost === undefined ? "Unknown" : money(log.cost)}</td>}
              <td>{elapsed(log.duration)}</td>
              <td className="muted">{when(log.timestamp)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? 0) + (sorted[Math.ceil(middle)] ?? 0)) / 2;
}

function Overview({ logs }: { logs: InvocationLog[] }) {
  const bars = (values: (log: InvocationLog) => number[]) =>
    logs
      .toReversed()
      .map((log) => ({ id: log.id, label: `${log.agentId}, ${when(log.timestamp)}`, values: values(log) }));
  return (
    <>
      <Stats
        values={{
          "Invocations shown": logs.length,
          Tokens: logs.reduce((sum, { usage }) => sum + usage.totalTokens, 0).toLocaleString(),
          "Median latency": elapsed(median(logs.map(({ duration }) => duration))),
          Errors: logs.filter(({ error }) => error).length,
        }}
      />
      <div className="columns">
        <BarChart
          title="Tokens"
          series={["Prompt", "Completion"]}
          bars={bars(({ usage }) => [usage.promptTokens, usage.completionTokens])}
          format={(value) => value.toLocaleString()}
        />
        <BarChart title="Latency" series={["Duration"]} bars={bars(({ duration }) => [duration])} format={elapsed} />
      </div>
    </>
  );
}

const Sent = ({ messages }: { messages: NonNullable<InvocationLog["messages"]> }) => (
  <details>
    <summary>
      <h2 className="grow">Sent to the model</h2>
      <span className="muted">{counted(messages.length, "message")}</span>
    </summary>
    <div className="stack">
      {numbered(messages).map(({ key, item: { role, content, tools = [], attachments = [] } }) => (
        <Text key={key} label={[role, ...tools, ...attachments].join(" · ")}>
          {content}
        </Text>
      ))}
    </div>
  </details>
);

function Detail({ id }: { id: string }) {
  return (
    <Loaded from={useResource<InvocationLog>(path`/logs/${id}`)}>
      {(log) => (
        <>
          <Header title={log.id} about={`${log.agentId} · ${log.model} · ${when(log.timestamp)}`}>
            {log.parentId && (
              <Link className="button" href={path`/logs/${log.parentId}`}>
                Open parent
              </Link>
            )}
            {log.sessionId && (
              <Link className="button" href={path`/sessions/${log.sessionId}`}>
                Open session
              </Link>
            )}
            <Link className="button" href="/logs">
              All logs
            </Link>
          </Header>
          <Problem error={log.error} />
          <Stats
            values={{
              "Prompt tokens": log.usage.promptTokens,
              "Completion tokens": log.usage.completionTokens,
              Latency: elapsed(log.duration),
              "Tool calls": log.toolCalls.length,
              ...costStat(log.cost),
            }}
          />
          <section className="card stack">
            <Text label="Input">{log.input}</Text>
            {numbered(log.toolCalls).map(({ key, item }) => (
              <ToolCall key={key} call={item} />
            ))}
            <Text label={log.error && log.output ? "Partial output" : "Output"}>{log.output}</Text>
          </section>
          {log.messages && <Sent messages={log.messages} />}
        </>
      )}
    </Loaded>
  );
}
