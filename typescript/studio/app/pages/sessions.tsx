import type { Message, SessionSummary } from "@agent-runner/core";
import { path, useResource } from "../api";
import { Link, navigate, query, useQuery } from "../router";
import {
  AgentSelect,
  counted,
  Delete,
  Empty,
  Header,
  Loaded,
  money,
  NotFound,
  numbered,
  Problem,
  ToolCall,
  useAgents,
  when,
} from "../ui";

export function Sessions({ id }: { id?: string }) {
  const agentId = useQuery().get("agentId") ?? "";
  const agents = useAgents().data;
  const sessions = useResource<SessionSummary[]>(path`/sessions?agentId=${agentId}`);
  // The session in the address may be about to leave the list.
  const filter = (agentId: string) => navigate(`/sessions${query({ agentId })}`, { replace: true });
  function deleted() {
    filter(agentId);
    sessions.reload();
  }
  return (
    <>
      <Header title="Sessions" about="The conversations your agents remember.">
        <AgentSelect all agents={agents} value={agentId} onValue={filter} />
      </Header>
      <Loaded
        from={sessions}
        empty={
          <Empty title="No sessions yet">
            Start one in the <Link href="/playground">playground</Link>.
          </Empty>
        }
      >
        {(list) => {
          const chosen = id ? list.find(({ sessionId }) => sessionId === id) : list[0];
          return (
            <div className="split">
              <div className="card list">
                {list.map((session) => (
                  <Link
                    key={session.sessionId}
                    href={path`/sessions/${session.sessionId}` + query({ agentId })}
                    aria-current={session === chosen}
                  >
                    <code>{session.sessionId}</code>
                    <small className="muted">
                      {counted(session.messageCount, "message")} · {when(session.updatedAt)}
                    </small>
                  </Link>
                ))}
              </div>
              {chosen ? <Transcript session={chosen} onDeleted={deleted} /> : <NotFound kind="Session" id={id} />}
            </div>
          );
        }}
      </Loaded>
    </>
  );
}

function Transcript({ session, onDeleted }: { session: SessionSummary; onDeleted(): void }) {
  const { sessionId: id, agentId = "" } = session;
  const route = path`/sessions/${id}`;
  const cost = useResource<{ cost?: number }>(`${route}/cost`).data?.cost;
  return (
    <section className="card stack">
      <div className="row">
        <h2 className="grow">{id}</h2>
        {cost !== undefined && <span className="badge">Cost {money(cost)}</span>}
        <Link className="button" href={path`/playground/${agentId}?session=${id}`}>
          Continue
        </Link>
        <Delete route={route} what={`session ${id}`} onDone={onDeleted} />
      </div>
      <Loaded from={useResource<{ messages: Message[] }>(route)}>
        {({ messages }) =>
          numbered(messages).map(({ key, item }) => (
            <div className="stack" key={key}>
              {numbered(item.toolCalls).map(({ key, item }) => (
                <ToolCall key={key} call={item} />
              ))}
              {item.content && (
                <p className={`message ${item.role}`}>
                  <small>{item.role}</small>
                  {item.content}
                </p>
              )}
              <Problem error={item.error} />
            </div>
          ))
        }
      </Loaded>
    </section>
  );
}
