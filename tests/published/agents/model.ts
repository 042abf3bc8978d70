import { LLMock } from "@copilotkit/aimock";
import { onTestFinished } from "vitest";

const USAGE = {
  ...{ prompt_tokens: 11, completion_tokens: 4, total_tokens: 15 },
  ...{ input_tokens: 11, output_tokens: 4 },
  ...{ promptTokenCount: 11, candidatesTokenCount: 4, totalTokenCount: 15 },
};
const says = (content) => ({ content, usage: USAGE });
const calls = (...all) => ({ toolCalls: all.map(([name, args]) => ({ name, arguments: JSON.stringify(args) })) });
const fails = (status) => ({ error: { message: `status ${status}` }, status });
const heard = (text) => (request) => JSON.stringify(request.messages).includes(text);

/** An answer that depends on a tool result, on history or on context is given only if the request holds it. */
const SCRIPT = [
  [{ predicate: heard("Gives the closing time") }, says('{"score":1,"reason":"It does."}')],
  [{ userMessage: "When do you close?" }, says("At nine.")],
  [{ userMessage: "Are you open?" }, says("Until nine — come in, and mind the step.")],
  [{ userMessage: "My card is" }, says("Noted.")],
  [{ userMessage: "Which card", predicate: heard("5150") }, says("Card 5150.")],
  [{ userMessage: "Shelve the sonnets" }, says('{"shelf":"poetry","floor":2}')],
  [{ userMessage: "Where is Emma?", predicate: heard("aisle 4") }, says("Try aisle 4.")],
  [{ userMessage: "Where is Emma?" }, calls(["find_book", { title: "Emma" }])],
  [{ userMessage: "Lend me Emma", hasToolResult: true }, says("It is yours.")],
  [{ userMessage: "Lend me Emma" }, calls(["lend_book", { title: "Emma" }])],
  [{ userMessage: "Date the building" }, says("Built in 1887.")],
  [{ userMessage: "Plan a tour", predicate: heard("1887") }, says("We begin in 1887.")],
  [{ userMessage: "Plan a tour" }, calls(["invoke_archivist", { input: "Date the building" }])],
  [{ userMessage: "Use the notes", systemMessage: "Built in 1887." }, says("The notes say 1887.")],
  [{ userMessage: "Announce", hasToolResult: true }, says("Announced.")],
  [{ userMessage: "Announce" }, calls(["mcp__remote__echo", { say: "far" }], ["mcp__local__echo", { say: "near" }])],
  [{ userMessage: "Try twice", sequenceIndex: 0 }, fails(503)],
  [{ userMessage: "Try twice" }, says("Second time.")],
  [{ userMessage: "Be refused" }, fails(400)],
  [{ userMessage: "Stay busy" }, fails(503)],
  [{ userMessage: "Print forever" }, calls(["jam", {}])],
  [{ userMessage: "Ask yourself" }, calls(["invoke_self", { input: "Ask yourself" }])],
];

/** One mock on loopback stands in for all three vendors. `env` points a program at it. */
export async function serveModel() {
  const mock = new LLMock({ port: 0, host: "127.0.0.1", chunkSize: 7 });
  mock.addFixtures(SCRIPT.map(([match, response]) => ({ match, response })));
  const url = await mock.start();
  onTestFinished(() => mock.stop());
  const vendors = { OPENAI: "v1", ANTHROPIC: "v1", GOOGLE_GENERATIVE_AI: "v1beta" };
  const variables = Object.entries(vendors).flatMap(([vendor, version]) => [
    [`${vendor}_BASE_URL`, `${url}/${version}`],
    [`${vendor}_API_KEY`, "test-key"],
  ]);
  return { mock, env: Object.fromEntries(variables) };
}
