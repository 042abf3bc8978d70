// Stands in for a model, so that the demo needs no key. It does not read the page: it makes the same calls each time.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/** An OpenAI-compatible server on loopback that makes one of `calls` in each turn. `requests` lists what it was sent. */
export async function serveScriptedModel(calls) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await json(request);
    requests.push(body);
    const turn = body.messages.filter(({ role }) => role === "assistant").length;
    response.writeHead(200, { "content-type": "application/json" });
    response.end(JSON.stringify({ choices: [choice(calls[turn], turn)] }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    requests,
    close: () => server.close().closeAllConnections(),
  };
}

function choice(call, turn) {
  if (!call) return { finish_reason: "stop", message: { role: "assistant", content: "Done." } };
  const [name, input] = call;
  const toolCall = { id: `call_${turn}`, type: "function", function: { name, arguments: JSON.stringify(input) } };
  return { finish_reason: "tool_calls", message: { role: "assistant", content: null, tool_calls: [toolCall] } };
}
