// What all of the engine's HTTP clients share: whom they trust, and how they tell of a failure.
import { once } from "node:events";
import { createServer } from "node:https";
import { createRunner } from "@agent-runner/core";
import { expect, onTestFinished, test } from "vitest";
import { issueCertificate, withoutSystemRoots } from "./support/certificates.ts";
import { TOKEN } from "./support/hosted.ts";
import { project, runScript } from "./support/projects.ts";
import { runRunner } from "./support/runner.ts";
import { agent, calling, inline, QUICK_RETRY, ScriptedModel, tool } from "./support/scripted-model.ts";
import { closedAddress } from "./support/site.ts";

/** Refuses every request, which can only arrive over a connection that the client trusts. */
async function serveHttps() {
  const { rootFile, cert, key } = issueCertificate();
  const callers = new Set();
  const server = createServer({ cert, key }, (request, response) => {
    callers.add(request.url.split("/")[1]);
    response.writeHead(403).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { rootFile, callers, origin: `https://127.0.0.1:${server.address().port}` };
}

/** What a model, an MCP server, a region and the hosted service at `origin` each fail with. */
async function failures(origin: string, env) {
  const script = `import { createRunner, MCPClientManager } from "@agent-runner/core";
    import { createOrchestratorHandler } from "runners/orchestrator";
    const providers = { openai: { baseURL: "${origin}/model", apiKey: "sk-test" } };
    const runner = createRunner({ providers, retry: { maxRetries: 0 } });
    runner.registerAgent({ id: "a", name: "A", systemPrompt: "Work.", model: { provider: "openai", name: "m" } });
    const model = await runner.invoke("a", "Hello").catch((error) => error.message);

    const clients = new MCPClientManager({ tools: { url: "${origin}/mcp" } });
    await clients.initialize().catch(() => {});
    const mcp = clients.getStatus()[0].error;

    const handler = createOrchestratorHandler({ store: ":memory:", runners: { eu: "${origin}/region" } });
    const send = async (path, init) => (await handler(new Request("http://localhost/api/orchestrator" + path, init))).json();
    const body = JSON.stringify({ mode: "remote", runners: [{ name: "any", region: "eu" }] });
    const { runId } = await send("", { method: "POST", body });
    let region;
    while (!(region = (await send("/" + runId)).jobs[0].error)) await new Promise((next) => setTimeout(next, 50));
    await handler.close();
    console.log(JSON.stringify({ model, mcp, region }));`;
  const service = { ST4CK_TOKEN: TOKEN, ST4CK_MCP_URL: `${origin}/hosted/`, ST4CK_MCP_DATA_URL: `${origin}/hosted/` };
  const [printed, hosted] = await Promise.all([
    runScript(project(), script, env),
    runRunner(["run", "case-1", origin, "--headless"], { env: { ...env, ...service } }),
  ]);
  return { ...JSON.parse(printed), hosted: JSON.stringify(hosted.last) };
}

function each(pattern: RegExp) {
  return Object.fromEntries(["model", "mcp", "region", "hosted"].map((name) => [name, expect.stringMatching(pattern)]));
}

test("every client trusts NODE_EXTRA_CA_CERTS", async () => {
  const { origin, rootFile, callers } = await serveHttps();
  await failures(origin, { NODE_EXTRA_CA_CERTS: rootFile });
  expect([...callers].sort()).toEqual(["hosted", "mcp", "model", "region"]);
});

test("every client trusts the system's roots, though NODE_EXTRA_CA_CERTS names no file", async () => {
  const { origin, rootFile, callers } = await serveHttps();
  await failures(origin, { SSL_CERT_FILE: rootFile, NODE_EXTRA_CA_CERTS: `${rootFile}.missing` });
  expect([...callers].sort()).toEqual(["hosted", "mcp", "model", "region"]);
});

test("with no system roots, every client still speaks TLS, and says that it does not know the issuer", async () => {
  const { origin, callers } = await serveHttps();
  expect(await failures(origin, withoutSystemRoots())).toEqual(each(/UnknownIssuer/));
  expect([...callers]).toEqual([]);
});

test("every client names a refused connection", async () => {
  expect(await failures(new URL(await closedAddress()).origin, {})).toEqual(each(/Connection refused/));
});

test("a tool or a model provider whose `fetch` fails names the cause", async () => {
  const address = await closedAddress();
  const wrap = (cause) => Promise.reject(new Error("Connection error.", { cause }));
  const tools = [tool("bare", () => fetch(address)), tool("wrapped", () => fetch(address).catch(wrap))];
  const modelProvider = new ScriptedModel(calling("bare", "wrapped"), () => fetch(address));
  const runner = createRunner({ modelProvider, tools, retry: QUICK_RETRY });
  runner.registerAgent(agent("a", { tools: inline(tools) }));

  const cause = `connect ECONNREFUSED ${new URL(address).host}`;
  await expect(runner.invoke("a", "Go")).rejects.toThrow(new RegExp(`fetch failed: ${cause}$`));
  const told = modelProvider.requests[1].messages.filter(({ role }) => role === "tool");
  expect(told).toMatchObject(Array(2).fill({ content: expect.stringContaining(cause) }));
});
