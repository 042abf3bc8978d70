// A loopback stand-in for the hosted service, and runs that can reach nothing else.
import { tempFolder } from "./folders.ts";
import { startRunner } from "./runner.ts";
import { serveSite } from "./site.ts";

export const TOKEN = "token-4f9a7c";
export const PASSWORD = "sesame-'7&1";

/** A JSON-RPC reply whose text is `payload`, cut into two parts. */
export function toolReply(payload) {
  const text = JSON.stringify(payload);
  return {
    jsonrpc: "2.0",
    result: { content: [text.slice(0, 1), text.slice(1)].map((part) => ({ type: "text", text: part })) },
  };
}

const defaults = {
  get_test_environments: () => [{ id: "env-1", name: "first", base_url: "http://127.0.0.1:1" }],
  acquire_profile: ({ role }) => ({
    profile_id: `${role}-1`,
    email: `${role}@example.com`,
    decrypted_password: PASSWORD,
    profile_display: "O'Hara",
  }),
  release_profile: () => ({ success: true }),
  save_execution_log: ({ execution_id = "run-1" }) => ({ execution_id }),
};

/**
 * Serves `html`, and a service whose one test has `blocks`. Each of `tools` maps arguments to a payload, or to a
 * function that writes the HTTP response itself. `argumentsOf(tool)` lists what a tool was called with.
 */
export async function serveHosted(blocks, { html = "", pages, tools: given } = {}) {
  const tools = { ...defaults, get_test_details: () => ({ test_name: "Hosted", scenario_blocks: blocks }), ...given };
  const calls = [];
  async function endpoint(request, response) {
    const body = JSON.parse(Buffer.concat(await request.toArray()).toString());
    calls.push({ ...body.params, body, path: request.url, headers: request.headers });
    const payload = await tools[body.params.name](body.params.arguments);
    if (typeof payload === "function") return payload(response);
    response.writeHead(200, { "content-type": "application/json" });
    response.end(JSON.stringify({ ...toolReply({ data: payload }), id: body.id }));
  }
  const service = await serveSite({ "/mcp/v3/": endpoint, "/mcp/dev/": endpoint, "/data": endpoint });
  const site = await serveSite({ "/": html, ...pages });
  const folder = tempFolder();

  function start(args = [], { env, cwd = folder } = {}) {
    const endpoints = {
      ST4CK_MCP_DATA_URL: undefined,
      ST4CK_TOKEN: TOKEN,
      ...env,
      ST4CK_MCP_URL: `${service.url}/mcp/v3/`,
    };
    return startRunner(["run", "case-1", site.url, ...args, "--headless"], { cwd, env: endpoints });
  }
  const argumentsOf = (tool) => calls.filter(({ name }) => name === tool).map((call) => call.arguments);
  return { site, service, tools, calls, folder, start, argumentsOf };
}
