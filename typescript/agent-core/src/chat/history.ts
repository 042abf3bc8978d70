// A session as the messages that `useChat` starts with.
import type { Message, Pause, ToolCallRecord } from "@runner-kit/native/types/agent";
import type { Runner } from "../runner.js";
import { approvalId } from "./request.js";

type ToolPart = { type: `tool-${string}`; toolCallId: string; input: unknown } & (
  | { state: "output-available"; output: unknown }
  | { state: "output-error"; errorText: string }
  | { state: "approval-requested"; approval: { id: string } }
);

/** Fits the AI SDK's `UIMessage`. */
export interface ChatMessage {
  id: string;
  role: "user" | "assistant";
  parts: (
    | ToolPart
    | { type: "text"; text: string }
    | { type: "file"; mediaType: string; url: string; filename?: string }
  )[];
}

function ended({ id: toolCallId, name, input, output, error }: ToolCallRecord): ToolPart {
  const call = { type: `tool-${name}`, toolCallId, input } as const;
  if (error === undefined) return { ...call, state: "output-available", output };
  return { ...call, state: "output-error", errorText: "The call did not succeed." };
}

function waiting({ invocationId, toolCalls }: Pause): ToolPart[] {
  return toolCalls.map(({ id, name, input }) => ({
    type: `tool-${name}`,
    toolCallId: id,
    input,
    state: "approval-requested",
    approval: { id: approvalId(invocationId, id) },
  }));
}

function partsOf({ content, attachments = [], toolCalls = [] }: Message): ChatMessage["parts"] {
  const files = attachments.map(
    ({ mediaType, data, name }) =>
      ({ type: "file", mediaType, url: `data:${mediaType};base64,${data}`, filename: name }) as const,
  );
  return [...files, ...toolCalls.map(ended), ...(content ? [{ type: "text", text: content } as const] : [])];
}

/** With the approvals that still wait, so that a page which was closed can answer them. */
export async function chatMessages(runner: Runner, sessionId: string): Promise<ChatMessage[]> {
  const { messages, pauses } = await runner.conversation(sessionId);
  return messages.flatMap((message, at) => {
    const { id = `stored-${at}`, role, invocationId } = message;
    if (role !== "user" && role !== "assistant") return [];
    const isLastPart = (): boolean => messages.findLastIndex((other) => other.invocationId === invocationId) === at;
    const own = pauses.filter((pause) => pause.invocationId === invocationId && isLastPart());
    return { id, role, parts: [...partsOf(message), ...own.flatMap(waiting)] };
  });
}
