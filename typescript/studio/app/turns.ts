// A conversation as the playground shows it, from a stream's events or from a stored session.
import type { InvocationLog, Message, StreamEvent } from "@agent-runner/core";
import { api, path } from "./api";
import { keep, kept } from "./kept";
import type { ShownCall } from "./ui";

export type Approval = {
  type: "ask-approval";
  approvalId: string;
  id: string;
  name: string;
  input: unknown;
  agentId: string;
};
export type Part = { type: "text" | "reasoning"; text: string } | { type: "call"; call: ShownCall };

export interface Turn {
  input: string;
  parts: Part[];
  isDone?: boolean;
  error?: string;
  log?: Pick<InvocationLog, "id" | "model" | "usage" | "duration" | "cost">;
}

function withText(parts: Part[], type: "text" | "reasoning", text: string): Part[] {
  const last = parts.at(-1);
  return last?.type === type ? parts.with(-1, { type, text: last.text + text }) : [...parts, { type, text }];
}

/** A model may use an id again, so only a call that has not ended is changed. */
function withCall(parts: Part[], id: string, change: (call: ShownCall) => ShownCall): Part[] {
  const at = parts.findIndex((part) => part.type === "call" && part.call.id === id && part.call.duration === undefined);
  const open = parts[at];
  if (open?.type === "call") return parts.with(at, { type: "call", call: change(open.call) });
  return [...parts, { type: "call", call: change({ id }) }];
}

export function withEvent(turn: Turn, event: StreamEvent): Turn {
  const { parts } = turn;
  switch (event.type) {
    case "text-delta":
      return { ...turn, parts: withText(parts, "text", event.text) };
    case "reasoning-delta":
      return { ...turn, parts: withText(parts, "reasoning", event.text) };
    case "tool-input-delta": {
      const extend = (call: ShownCall) => ({
        ...call,
        name: event.name,
        inputSoFar: (call.inputSoFar ?? "") + event.text,
      });
      return { ...turn, parts: withCall(parts, event.id, extend) };
    }
    case "tool-call-start":
      return { ...turn, parts: withCall(parts, event.toolCall.id, () => ({ ...event.toolCall, input: event.input })) };
    case "tool-call-end":
      return { ...turn, parts: withCall(parts, event.toolCall.id, () => event.toolCall) };
    case "done":
      return { ...turn, isDone: true, log: { ...event.result, id: event.result.invocationId } };
    default:
      return turn;
  }
}

function turnsOf(messages: Message[]): Turn[] {
  const turns: Turn[] = [];
  for (const { role, content, toolCalls = [], error } of messages) {
    if (role === "user") turns.push({ input: content, parts: [], isDone: true });
    if (role !== "assistant") continue;
    const turn = turns.pop() ?? { input: "", parts: [], isDone: true };
    const parts = [...turn.parts, ...toolCalls.map((call): Part => ({ type: "call", call }))];
    turns.push({ ...turn, error, isDone: !error, parts: content ? withText(parts, "text", content) : parts });
  }
  return turns;
}

/** A message does not name its log, so they are paired by input, from the newest back. */
function withLogs(turns: Turn[], newestFirst: InvocationLog[]): Turn[] {
  let next = 0;
  const paired = turns.toReversed().map((turn) => {
    const at = newestFirst.findIndex((log, at) => at >= next && log.input === turn.input && log.error === turn.error);
    if (at < 0) return turn;
    next = at + 1;
    return { ...turn, log: newestFirst[at] };
  });
  return paired.reverse();
}

/** The turns that the session lacks, and the log of the last finished turn before them. */
type Unstored = { turns: Turn[]; after?: string };

const lastLogId = (turns: Turn[]) => turns.findLast(({ isDone }) => isDone)?.log?.id;

/** A chat is an agent and a session, whose id may be empty. */
export const chatKey = (agentId: string, sessionId: string): string => path`${agentId}/${sessionId}`;

export function keepTurns(chat: string, turns: Turn[]): void {
  const hasSession = !chat.endsWith("/");
  const unstored = hasSession ? turns.slice(-1).filter(({ isDone }) => !isDone) : turns;
  keep(`turns:${chat}`, unstored.length ? { turns: unstored, after: lastLogId(turns) } : undefined);
}

export async function loadTurns(chat: string): Promise<Turn[]> {
  const { turns: unstored = [], after } = kept<Unstored>(`turns:${chat}`) ?? {};
  const [, escapedSessionId] = chat.split("/");
  if (!escapedSessionId) return unstored;
  const [{ messages }, logs] = await Promise.all([
    api<{ messages: Message[] }>(`/sessions/${escapedSessionId}/conversation`),
    // The conversation is of use without its logs.
    api<InvocationLog[]>(`/logs?sessionId=${escapedSessionId}&limit=200`).catch(() => []),
  ]);
  const stored = withLogs(turnsOf(messages), logs);
  const last = stored.at(-1);
  const wasStoredSince = last && last.input === unstored[0]?.input && (!last.isDone || last.log?.id !== after);
  return wasStoredSince ? stored : [...stored, ...unstored];
}
