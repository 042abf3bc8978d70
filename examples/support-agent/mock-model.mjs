// Stands in for a model: it picks a tool by keyword and repeats what the tool says.
const usage = { promptTokens: 0, completionTokens: 0, totalTokens: 0 };
const say = (text) => ({ text, usage, finishReason: "stop" });

export const mockModel = {
  async generateText({ messages }) {
    const last = messages.at(-1);
    if (last.role === "tool") return say(last.content.replace(/^"|"$/g, ""));
    const said = messages.filter(({ role }) => role === "user").map(({ content }) => content);
    const orderId = said
      .join(" ")
      .toUpperCase()
      .match(/\bA\d+\b/g)
      ?.at(-1);
    if (!orderId) return say("What is your order number?");
    const name = /return|refund/i.test(last.content) ? "start_return" : "find_order";
    const toolCalls = [{ id: `call_${messages.length}`, name, args: { orderId } }];
    return { text: "", toolCalls, usage, finishReason: "tool-calls" };
  },
};
