// What `useChat` asks for. All of it comes from a browser.
import { z } from "zod";
import type { AttachmentInput, InvokeOptions } from "../types.js";

export type Decisions = Record<string, { approved: boolean; reason?: string }>;

export type ChatRequest =
  | { input: string; options: Pick<InvokeOptions, "attachments" | "messageId" | "regenerate"> }
  | { invocationId: string; decisions: Decisions };

const partSchema = z.object({
  type: z.string(),
  text: z.string().optional(),
  url: z.string().optional(),
  filename: z.string().optional(),
  state: z.string().optional(),
  approval: z.object({ id: z.string(), approved: z.boolean().optional(), reason: z.string().optional() }).optional(),
});
const bodySchema = z.object({
  messages: z.array(z.object({ id: z.string(), role: z.string(), parts: z.array(partSchema) })),
  trigger: z.string().optional(),
  messageId: z.string().nullish(),
});
type Part = z.infer<typeof partSchema>;

export const approvalId = (invocationId: string, callId: string): string => `${invocationId}:${callId}`;

/** No address is fetched. */
function attachmentOf({ url = "", filename }: Part): AttachmentInput {
  const [head, mediaType] = /^data:(image\/(?:png|jpeg|gif|webp)|application\/pdf);base64,/.exec(url) ?? [];
  if (!head) throw new Error("A file must be a PNG, JPEG, GIF, WebP or PDF, as a data URL");
  return { mediaType: mediaType as AttachmentInput["mediaType"], data: url.slice(head.length), name: filename };
}

function readDecisions(parts: Part[]): ChatRequest {
  const answers = parts.flatMap(({ state, approval }) => (state === "approval-responded" && approval) || []);
  const [invocationId] = answers[0]?.id.split(":") ?? [];
  if (!invocationId) throw new Error("The request has neither a new message nor a decision");
  const decisions = answers.map(({ id, approved = false, reason }) => [
    id.slice(invocationId.length + 1),
    { approved, reason },
  ]);
  return { invocationId, decisions: Object.fromEntries(decisions) };
}

/** Throws an error that the client may be shown. */
export function readRequest(body: unknown): ChatRequest {
  const { data, error } = bodySchema.safeParse(body);
  if (!data)
    throw new Error(`The body is not a chat request: ${error.issues[0]?.path.join(".")} ${error.issues[0]?.message}`);
  const { messages, trigger, messageId } = data;
  const message = messages.find(({ id }) => id === messageId) ?? messages.at(-1);
  if (message?.role !== "user") return readDecisions(message?.parts ?? []);

  const input = message.parts.flatMap(({ type, text }) => (type === "text" && text) || []).join("\n");
  const attachments = message.parts.filter(({ type }) => type === "file").map(attachmentOf);
  if (!input && !attachments.length) throw new Error("The message is empty");
  // A message that was edited keeps its id too.
  const regenerate = trigger === "regenerate-message" || messageId === message.id;
  return { input, options: { attachments, messageId: message.id, regenerate } };
}
