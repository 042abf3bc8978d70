import { type MouseEvent, type ReactNode, useLayoutEffect, useRef } from "react";
import { api, path, useAction } from "./api";
import { Link } from "./router";
import type { Approval, Part, Turn } from "./turns";
import { counted, elapsed, json, money, numbered, Problem, Text, ToolCall } from "./ui";

/** Follows new content, unless the reader has scrolled up. A change of `sent` goes to the end in any case. */
export function Transcript({ busy, sent, children }: { busy: boolean; sent: number; children: ReactNode }) {
  const box = useRef<HTMLDivElement>(null);
  const before = useRef({ end: 0, sent });
  useLayoutEffect(() => {
    if (!box.current) return;
    const { scrollTop, scrollHeight, clientHeight } = box.current;
    const end = scrollHeight - clientHeight;
    const wasAtEnd = scrollTop >= Math.min(before.current.end, end) - 2;
    if (wasAtEnd || sent !== before.current.sent) box.current.scrollTop = end;
    before.current = { end, sent };
  });
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <div className="card stack transcript" role="log" aria-label="Conversation" aria-busy={busy} tabIndex={0} ref={box}>
      {children}
    </div>
  );
}

function PartView({ part, live, approvals }: { part: Part; live: boolean; approvals: Approval[] }) {
  if (part.type === "call") {
    const isWaiting = approvals.some(({ id, name }) => id === part.call.id && name === part.call.name);
    return <ToolCall call={{ ...part.call, isWaiting }} live={live} />;
  }
  if (part.type === "text") return <p className="message">{part.text}</p>;
  return (
    <details className="tool-call">
      <summary className="muted">Reasoning</summary>
      <div>
        <pre>{part.text}</pre>
      </div>
    </details>
  );
}

export function TurnView({
  turn,
  live,
  approvals,
  onRetry,
}: {
  turn: Turn;
  live: boolean;
  approvals: Approval[];
  onRetry?(): void;
}) {
  const { input, parts, isDone, error, log } = turn;
  return (
    <div className="stack">
      {input && <p className="message user">{input}</p>}
      {numbered(parts).map(({ key, item }) => (
        <PartView key={key} part={item} live={live} approvals={approvals} />
      ))}
      <Problem error={error} />
      {log && (
        <small className="muted">
          {log.model} · {counted(log.usage.totalTokens, "token")} · {elapsed(log.duration)} ·{" "}
          {log.cost !== undefined && `cost ${money(log.cost)} · `}
          <Link href={path`/logs/${log.id}`}>View log</Link>
        </small>
      )}
      {!isDone && (
        <div className="row">
          <small className="muted">{live ? "Working…" : "Not finished"}</small>
          {onRetry && (
            <button type="button" onClick={onRetry}>
              Retry
            </button>
          )}
        </div>
      )}
    </div>
  );
}

export function ApprovalView({ approval, onAnswered }: { approval: Approval; onAnswered(): void }) {
  const { approvalId, name, input, agentId } = approval;
  const { run, busy, error } = useAction();
  function answer(event: MouseEvent, approved: boolean) {
    // The second half of a double click may land on the next call, which has moved into this one's place.
    if (event.detail < 2) run(() => api(path`/approvals/${approvalId}`, "POST", { approved }).then(onAnswered));
  }
  return (
    <div className="card stack attention tool-call">
      <div className="row">
        <h2 className="grow">Run {name}?</h2>
        <span className="muted">
          Asked by <code>{agentId}</code>
        </span>
      </div>
      <Text label="Input">{json(input)}</Text>
      <div className="row">
        <button type="button" className="primary" aria-busy={busy} onClick={(event) => answer(event, true)}>
          Approve
        </button>
        <button type="button" aria-busy={busy} onClick={(event) => answer(event, false)}>
          Decline
        </button>
      </div>
      <Problem error={error} />
    </div>
  );
}
