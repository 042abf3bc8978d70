import type { AgentDefinition, StreamEvent } from "@agent-runner/core";
import { type KeyboardEvent, type SyntheticEvent, useEffect, useState } from "react";
import { events, path, useAction, useResource } from "../api";
import { unsavedEdit } from "../edit";
import { keep, kept, useKeptText } from "../kept";
import { Link, navigate, useQuery } from "../router";
import { ApprovalView, Transcript, TurnView } from "../transcript";
import { type Approval, chatKey, keepTurns, loadTurns, type Turn, withEvent } from "../turns";
import { AgentSelect, Empty, Field, Header, Loaded, NotFound, numbered, WithAgents } from "../ui";

const newSessionId = () => `studio-${Date.now().toString(36)}`;
const addressOf = (agentId: string, sessionId: string) => path`/playground/${agentId}?session=${sessionId}`;

export function Playground({ id }: { id?: string }) {
  return (
    <WithAgents>
      {(agents) => {
        const withId = (wanted?: string) => agents.find((agent) => agent.id === wanted);
        const chosen = id ? withId(id) : (withId(kept("last-agent")) ?? agents[0]);
        return chosen ? (
          <Session key={chosen.id} agents={agents} agentId={chosen.id} />
        ) : (
          <NotFound kind="Agent" id={id} />
        );
      }}
    </WithAgents>
  );
}

/** The address names the session. One that names none goes on with the agent's last. */
function Session({ agents, agentId }: { agents: AgentDefinition[]; agentId: string }) {
  const named = useQuery().get("session");
  const [fresh] = useState(newSessionId);
  const sessionId = named ?? kept<string>(`last-session:${agentId}`) ?? fresh;
  useEffect(() => {
    keep("last-agent", agentId);
    keep(`last-session:${agentId}`, sessionId);
    if (named === null) navigate(addressOf(agentId, sessionId), { replace: true });
  }, [agentId, sessionId, named]);
  const [contexts, setContexts] = useKeptText(`contexts:${agentId}`);
  const contextIds = contexts
    .split(",")
    .map((id) => id.trim())
    .filter(Boolean);
  return (
    <>
      <Header title="Playground" about="Chat with an agent, and watch the tools it calls.">
        <AgentSelect agents={agents} value={agentId} onValue={(next) => navigate(path`/playground/${next}`)} />
      </Header>
      {unsavedEdit(agentId) && (
        <p className="muted">
          This chat uses the saved agent, without your <Link href={path`/agents/${agentId}`}>unsaved changes</Link>.
        </p>
      )}
      <div className="row bar">
        <Field
          label="Session ID"
          value={sessionId}
          onValue={(next) => navigate(addressOf(agentId, next), { replace: true })}
        />
        <Field label="Context IDs" placeholder="Separated by commas" value={contexts} onValue={setContexts} />
        <button type="button" onClick={() => navigate(addressOf(agentId, newSessionId()))}>
          New session
        </button>
      </div>
      <StoredChat key={sessionId} {...{ agentId, sessionId, contextIds }} />
    </>
  );
}

type ChatProps = { agentId: string; sessionId: string; contextIds: string[] };

const StoredChat = (props: ChatProps) => (
  <Loaded from={useResource(chatKey(props.agentId, props.sessionId), loadTurns)}>
    {(earlier) => <Chat {...props} earlier={earlier} />}
  </Loaded>
);

function Chat({ agentId, sessionId, contextIds, earlier }: ChatProps & { earlier: Turn[] }) {
  const [turns, setTurns] = useState(earlier);
  const [approvals, setApprovals] = useState<Approval[]>([]);
  const [sent, setSent] = useState(0);
  const [input, setInput] = useKeptText(`message:${agentId}`);
  const { run, busy, stop } = useAction();

  async function converse(before: Turn[], input: string, signal: AbortSignal) {
    let turn: Turn = { input, parts: [] };
    function show(next: Turn) {
      turn = next;
      keepTurns(chatKey(agentId, sessionId), [...before, turn]);
      setTurns([...before, turn]);
    }
    show(turn);
    setSent(sent + 1);
    const body = { input, sessionId: sessionId || undefined, contextIds, askApproval: true };
    try {
      for await (const event of events<StreamEvent | Approval>(path`/agents/${agentId}/stream`, body, signal)) {
        if (event.type === "ask-approval") setApprovals((waiting) => [...waiting, event]);
        else show(withEvent(turn, event));
      }
    } catch (error) {
      if (!signal.aborted) show({ ...turn, error: (error as Error).message });
    }
    setApprovals([]);
  }
  function send(event: SyntheticEvent) {
    event.preventDefault();
    if (busy || !input.trim()) return;
    setInput("");
    run((signal) => converse(turns, input, signal));
  }
  const sendOnEnter = (event: KeyboardEvent) =>
    event.key === "Enter" && !event.shiftKey && !event.nativeEvent.isComposing && send(event);
  function retry(failed: Turn) {
    // Tool calls cannot be taken back, so a turn that made any stays in view.
    const before = failed.parts.some(({ type }) => type === "call") ? turns : turns.slice(0, -1);
    run((signal) => converse(before, failed.input, signal));
  }

  return (
    <>
      <Transcript busy={busy && !approvals.length} sent={sent}>
        {!turns.length && <Empty title="No messages yet">Enter sends a message. Shift+Enter starts a new line.</Empty>}
        {numbered(turns).map(({ key, item }) => {
          const isLast = key === turns.length - 1;
          return (
            <TurnView
              key={key}
              turn={item}
              live={isLast && busy}
              approvals={approvals}
              onRetry={isLast && !busy ? () => retry(item) : undefined}
            />
          );
        })}
        {approvals.map((approval) => (
          <ApprovalView
            key={approval.approvalId}
            approval={approval}
            onAnswered={() => setApprovals((waiting) => waiting.filter((other) => other !== approval))}
          />
        ))}
      </Transcript>
      <form className="row bar" onSubmit={send}>
        <Field label="Message" rows={2} value={input} onValue={setInput} onKeyDown={sendOnEnter} />
        {busy && (
          <button type="button" onClick={stop}>
            Stop
          </button>
        )}
        <button type="submit" className="primary" disabled={busy}>
          Send
        </button>
      </form>
    </>
  );
}
