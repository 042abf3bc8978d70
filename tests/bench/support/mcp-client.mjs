/** Greets an MCP server that has `send` and `receive`. Gives a function that calls a tool and returns its text. */
export async function connect(server) {
  let id = 0;
  async function ask(method, params) {
    server.send({ jsonrpc: "2.0", id: ++id, method, params });
    for (;;) {
      const reply = await server.receive();
      if (reply.id === id) return reply.result;
    }
  }

  const clientInfo = { name: "bench", version: "1" };
  await ask("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
  server.send({ jsonrpc: "2.0", method: "notifications/initialized" });
  return async (name, input) => {
    const { content, isError } = await ask("tools/call", { name, arguments: input });
    const text = content.map((part) => part.text ?? "").join("");
    if (isError) throw new Error(`${name}: ${text}`);
    return text;
  };
}
