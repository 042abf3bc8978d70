// Stands in for a model, so that the example needs no key. It understands "Refund 30 euros on order 1001".
import { randomUUID } from "node:crypto";

const usage = { promptTokens: 0, completionTokens: 0, totalTokens: 0 };

export const scriptedModel = {
  async generateText({ messages }) {
    const { role, content, isError } = messages.at(-1);
    if (role === "tool")
      return { text: isError ? "I have not refunded it." : "The money is on its way.", usage, finishReason: "stop" };
    const [, euros, order] = /(\d+) euros.* (\d+)/.exec(content) ?? [];
    if (!order) return { text: 'Try "Refund 30 euros on order 1001".', usage, finishReason: "stop" };
    const toolCalls = [{ id: randomUUID(), name: "refund", args: { order, euros: Number(euros) } }];
    return { text: "", toolCalls, usage, finishReason: "tool-calls" };
  },
};
