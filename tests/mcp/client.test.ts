import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { AgentRunnerError, InvocationCancelledError, ToolNotFoundError } from "@agent-runner/core";
import { describe, expect, test } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { closedAddress } from "../support/site.ts";
import { HTTP_MODES, manager, runnerUsing, STDIO, serveHttp } from "./support.ts";
import { ECHO_SCHEMA, TOOL_NAMES, toolServer } from "./tool-server.mjs";

const IMAGE = { type: "image", data: "AAAA", mimeType: "image/png" };
const text = (value) => ({ type: "text", text: value });
const MIXED = { content: [text("a"), IMAGE], structuredContent: { n: 1 } };
const serveTools = (mode) => serveHttp((transport) => toolServer().connect(transport), mode);
const configFor = async (mode) => (mode ? { url: (await serveTools(mode)).url } : STDIO);
const failure = (promise) =>
  promise.then(
    () => "it succeeded",
    (error) => error,
  );

describe.each([["stdio", undefined], ...HTTP_MODES])("over %s", (_, mode) => {
  test("an agent sees every page of tools, and gets each kind of result", async () => {
    const { runner, seen, call } = runnerUsing({ kit: await configFor(mode) });
    expect(runner.mcp.status()).toEqual([{ name: "kit", connected: false, toolCount: 0 }]);
    const cases = [
      ["echo", { say: "two\nlines 📮" }, { output: "two\nlines 📮" }],
      ["reply", { content: [text("a"), text("b")] }, { output: "a\nb" }],
      ["reply", { content: [text('{"n":1}')], structuredContent: { n: 1 } }, { output: '{"n":1}' }],
      ["reply", { content: [], structuredContent: { n: 1 } }, { output: { n: 1 } }],
      ["reply", MIXED, { output: MIXED }],
      ["reply", { content: [IMAGE] }, { output: [IMAGE] }],
      ["reply", { content: [text("no stock")], isError: true }, { error: "no stock", output: { error: "no stock" } }],
      ["throw", {}, { error: expect.stringContaining("the handler threw") }],
      ["echo", { say: 7 }, { error: expect.stringContaining("say") }],
    ];
    const { toolCalls } = await call(cases.map(([tool, args]) => [`mcp__kit__${tool}`, args]));
    expect(toolCalls).toMatchObject(cases.map(([, , expected]) => expected));
    expect(seen[0].tools.map(({ name }) => name)).toEqual(TOOL_NAMES.map((name) => `mcp__kit__${name}`));
    expect(seen[0].tools[0]).toEqual({ name: "mcp__kit__echo", description: "The echo tool", parameters: ECHO_SCHEMA });
    expect(runner.tools.get("mcp__kit__echo")).toMatchObject({ source: "mcp:kit", inputSchema: ECHO_SCHEMA });
    expect(runner.mcp.serverStatus("kit")).toMatchObject({ connected: true, toolNames: TOOL_NAMES });
  });

  test("cancelling rejects the run, tells a server that keeps sessions, and spares the connection", async () => {
    const { runner, call } = runnerUsing({ kit: await configFor(mode) });
    const state = async () => (await call([["mcp__kit__state", {}]])).toolCalls[0].output;
    const [before, controller] = [await state(), new AbortController()];
    const outcome = failure(call([["mcp__kit__wait", {}]], { signal: controller.signal }));
    await expect.poll(state).toMatchObject({ started: before.started + 1 });
    controller.abort();
    expect(await outcome).toBeInstanceOf(InvocationCancelledError);
    const cancelled = before.cancelled + (mode?.stateful === false ? 0 : 1);
    await expect.poll(async () => (await state()).cancelled).toBeGreaterThanOrEqual(cancelled);
    expect(runner.mcp.status()).toMatchObject([{ connected: true }]);
  });
});

test.each([["stdio", undefined], ...HTTP_MODES.slice(0, 2)])("a reply over 64 MiB is refused: %s", async (_, mode) => {
  const clients = manager({ kit: await configFor(mode) });
  expect((await clients.executeTool("kit", "flood", { mebibytes: 5 })).length).toBe(5 * 2 ** 20);
  const error = await failure(clients.executeTool("kit", "flood", { mebibytes: 65 }));
  expect(error).toMatchObject({ code: "MCP_ERROR", message: expect.stringMatching(/64 MiB|67108864/) });
  expect(await clients.executeTool("kit", "echo", { say: "again" })).toBe("again");
});

test("concurrent runs connect once, and send the headers but no toolContext", async () => {
  const site = await serveTools();
  const { call } = runnerUsing({ kit: { url: site.url, headers: { Authorization: "Bearer open-sesame" } } });
  const run = (say) => call([["mcp__kit__echo", { say }]], { toolContext: { owner: "private-value" } });
  const results = await Promise.all([..."abcdef"].map(run));
  expect(results.map(({ toolCalls }) => toolCalls[0].output).join("")).toBe("abcdef");
  expect(site.requests.filter(({ body }) => body?.method === "initialize")).toHaveLength(1);
  expect(new Set(site.requests.map(({ headers }) => headers.authorization))).toEqual(new Set(["Bearer open-sesame"]));
  expect(JSON.stringify(site.requests)).not.toContain("private-value");
});

test("only the listed tools are offered or run", async () => {
  const { url } = await serveTools();
  const { seen, call } = runnerUsing({ kit: { url } }, [{ type: "mcp", server: "kit", tools: ["echo"] }]);
  expect((await call([["mcp__kit__state", {}]])).toolCalls[0].error).toContain("mcp__kit__state");
  expect(seen[0].tools).toHaveLength(1);
});

test.each([
  [{ server: "unknown" }, /unknown/],
  [{ server: "kit", tools: ["absent"] }, /absent/],
  [{ server: "broken" }, /no-such-program/],
])("the reference %o rejects before any model call", async (reference, cause) => {
  const servers = {
    kit: { url: (await serveTools()).url },
    broken: { command: join(tempFolder(), "no-such-program") },
  };
  const { seen, call } = runnerUsing(servers, [{ type: "mcp", ...reference }]);
  const error = await failure(call([]));
  expect(error).toBeInstanceOf(ToolNotFoundError);
  expect(`${error.message} ${error.cause?.message}`).toMatch(cause);
  expect(seen).toEqual([]);
});

test("the manager records failures, and serves the servers that work", async () => {
  const [site, refusing] = [await serveTools(), Object.assign(await serveTools(), { status: 503 })];
  const clients = manager({
    kit: { url: site.url },
    empty: {},
    quits: { command: process.execPath, args: ["-e", ""], url: site.url },
    down: { url: `${refusing.url}?key=secret-in-query` },
  });
  expect(clients.initialized).toBe(false);
  await clients.initialize();
  await clients.initialize();
  expect([clients.initialized, site.sessions.size]).toEqual([true, 1]);
  const failed = (name, error) => ({ name, connected: false, toolCount: 0, error: expect.stringMatching(error) });
  expect(clients.getStatus()).toStrictEqual([
    { name: "kit", connected: true, toolCount: TOOL_NAMES.length },
    failed("empty", /command.*url/),
    failed("quits", /./),
    failed("down", /^(?!.*secret-in-query).*503/),
  ]);
  expect([clients.getServerStatus("unknown"), clients.getToolsFromServer("unknown")]).toEqual([null, []]);
  expect(clients.getAllTools().map(({ name }) => name)).toEqual(TOOL_NAMES);
  const tools = clients.getToolsFromServer("kit", ["echo"]);
  expect(tools).toMatchObject([{ name: "echo", serverName: "kit", inputSchema: ECHO_SCHEMA }]);
  expect(await tools[0].execute({ say: "hi" })).toBe("hi");
  await expect(clients.executeTool("kit", "absent", {})).rejects.toThrow('Tool "absent" not found');
  const error = await failure(clients.executeTool("down", "echo", {}));
  expect(error).toBeInstanceOf(AgentRunnerError);
  expect(error).toMatchObject({ code: "MCP_ERROR", message: expect.stringContaining('"down" is not connected') });

  refusing.status = undefined;
  expect(await clients.executeTool("down", "echo", { say: "up" })).toBe("up");
  await clients.shutdown();
  expect([clients.initialized, clients.getAllTools(), site.sessions.size]).toEqual([false, [], 0]);
});

test.each(HTTP_MODES)("a %s server that restarts mid-call fails that call alone", async (_, mode) => {
  const site = await serveTools(mode);
  const clients = manager({ kit: { url: site.url } });
  const { started } = await clients.executeTool("kit", "state", {});
  const outcome = failure(clients.executeTool("kit", "wait", {}));
  await expect.poll(() => clients.executeTool("kit", "state", {})).toMatchObject({ started: started + 1 });
  site.sessions.clear();
  site.server.closeAllConnections();
  expect(await outcome).toMatchObject({ code: "MCP_ERROR", message: expect.not.stringContaining("60 s") });
  expect(await clients.executeTool("kit", "echo", { say: "back" })).toBe("back");
});

test("a key in the address's path reaches no error", async () => {
  const clients = manager({ down: { url: `${await closedAddress()}s/secret-in-path/mcp` } });
  const { message } = await failure(clients.executeTool("down", "echo", {}));
  expect(message).toContain("[redacted]");
  expect(message + JSON.stringify(clients.getStatus())).not.toContain("secret-in-path");
});

test("the reference filesystem server reads, writes and refuses", async () => {
  const program = createRequire(import.meta.url).resolve("@modelcontextprotocol/server-filesystem/dist/index.js");
  const [folder, outside] = [tempFolder({ "in.txt": "héllo" }), tempFolder({ "other.txt": "private" })];
  const { call } = runnerUsing({ files: { command: process.execPath, args: [program, folder] } });
  const { toolCalls } = await call([
    ["mcp__files__read_text_file", { path: join(folder, "in.txt") }],
    ["mcp__files__write_file", { path: join(folder, "out.txt"), content: "written" }],
    ["mcp__files__read_text_file", { path: join(outside, "other.txt") }],
  ]);
  expect(toolCalls).toMatchObject([{ output: "héllo" }, {}, { error: expect.stringContaining("Access denied") }]);
  expect(readFileSync(join(folder, "out.txt"), "utf8")).toBe("written");
});
