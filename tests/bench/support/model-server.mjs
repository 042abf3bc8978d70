// An instant Chat Completions server, in a process of its own so that its CPU is not counted.
// The last user message is a number: how many deltas to stream, or how many steps the run should take.
import { fork } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/** Calls `work` with the server's base URL. */
export async function withModelServer(work) {
  const child = fork(import.meta.filename);
  try {
    const [port] = await once(child, "message");
    return await work(`http://127.0.0.1:${port}/v1`);
  } finally {
    child.kill();
  }
}

function completion(choice) {
  const usage = choice.finish_reason && { prompt_tokens: 20, completion_tokens: 5, total_tokens: 25 };
  return JSON.stringify({ id: "reply", created: 1, model: "instant", choices: [{ index: 0, ...choice }], usage });
}

function streamOf(deltas) {
  const event = (data) => `data: ${data}\n\n`;
  const text = event(completion({ delta: { content: "more " } })).repeat(deltas);
  return text + event(completion({ delta: {}, finish_reason: "stop" })) + event("[DONE]");
}

function stepOf(step, steps) {
  if (step >= steps)
    return completion({ message: { role: "assistant", content: `${step} steps` }, finish_reason: "stop" });
  const call = { id: `c${step}`, type: "function", function: { name: "track", arguments: `{"parcel":"p${step}"}` } };
  return completion({ message: { role: "assistant", content: null, tool_calls: [call] }, finish_reason: "tool_calls" });
}

async function answer(request, response) {
  const { messages, stream } = await json(request);
  const size = Number(messages.findLast(({ role }) => role === "user").content);
  const step = messages.filter(({ role }) => role === "tool").length + 1;
  response.setHeader("content-type", stream ? "text/event-stream" : "application/json");
  response.end(stream ? streamOf(size) : stepOf(step, size));
}

if (process.argv[1] === import.meta.filename) {
  const server = createServer({ keepAliveTimeout: 0 }, answer);
  server.listen({ port: 0, host: "127.0.0.1", backlog: 2048 }, () => process.send(server.address().port));
  process.on("disconnect", () => process.exit());
}
