import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished, test } from "vitest";
import { projectFiles } from "../../typescript/agent-core/dist/cli/scaffold.js";
import { tempFolder } from "../support/folders.ts";
import { answer, json, KEY, serveModel } from "../support/model-server.ts";
import { printedUrl, startNode } from "../support/projects.ts";
import { agentRunner, BIN } from "./command.ts";

const CONFIG = "agent-runner.config.ts";
const starter = (starter) => projectFiles({ name: "demo", provider: "openai", model: "gpt-4o-mini", starter });
const MINIMAL = starter("minimal");
const NOISY = { ...MINIMAL, [CONFIG]: `console.log("loading");\nsetInterval(() => {}, 1000);\n${MINIMAL[CONFIG]}` };
const fromWindows = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;

async function model(...handlers) {
  const { baseURL, requests } = await serveModel(...handlers);
  return { requests, env: { OPENAI_BASE_URL: baseURL, OPENAI_API_KEY: KEY } };
}

test("init, invoke, eval, playground and studio work in an empty folder", async () => {
  const folder = tempFolder();
  const read = (name) => readFileSync(join(folder, name), "utf8");
  const { env, requests } = await model(answer("openai", "Hello there"));
  expect(await agentRunner(folder, ["init", "-y"])).toMatchObject({ code: 0 });
  const { dependencies } = JSON.parse(read("package.json"));
  expect(dependencies["@agent-runner/core"]).toBe(`file:${join(BIN, "../..")}`);
  const dotEnv = `# Keys\n   \nOPENAI_BASE_URL=${env.OPENAI_BASE_URL}\n  # indented\nOPENAI_API_KEY=${KEY}\n`;
  writeFileSync(join(folder, ".env"), fromWindows(dotEnv));

  const invoked = await agentRunner(folder, ["invoke", "greeter", "good", "day"], { env: { OPENAI_API_KEY: "mine" } });
  expect(invoked).toEqual({ code: 0, stdout: "Hello there\n", stderr: expect.stringContaining("11 tokens") });
  expect(requests[0].headers.authorization).toBe("Bearer mine");
  expect(requests[0].body.messages.at(-1).content).toBe("good day");

  const evaluated = await agentRunner(folder, "eval greeter --repeat 2 --concurrency 2 --junit out/e.xml".split(" "));
  expect(evaluated).toMatchObject({ code: 0, stdout: expect.stringMatching(/pass rate 100%.*1\/1 passed/s) });
  expect(read("out/e.xml")).toContain('name="says hello"');

  const chat = await agentRunner(folder, ["playground", "greeter"], { input: "one\ntwo\n.new\nthree\n.exit\nfour\n" });
  expect(chat.stdout.match(/Hello there\n/g), chat.stderr).toHaveLength(3);
  expect(requests.slice(3).map(({ body }) => body.stream && body.messages.length)).toEqual([2, 4, 2]);

  const studio = startNode(folder, [BIN, "studio"], { PORT: "0", ...env });
  const url = await printedUrl(studio);
  expect(await (await fetch(`${url}/api/agents`)).text()).toContain("greeter");
  studio.child.kill("SIGINT");
  expect(await studio.exited).toMatchObject({ code: 0 });
});

test("init overwrites nothing", async () => {
  const folder = tempFolder({ "package.json": "{}" });
  await agentRunner(folder, ["init", "--yes"]);
  expect(readFileSync(join(folder, "package.json"), "utf8")).toBe("{}");
  expect(existsSync(join(folder, CONFIG))).toBe(true);
  expect(await agentRunner(folder, ["init"])).toMatchObject({ code: 0, stdout: expect.stringContaining("exists") });
});

test("init adds the rules that a .gitignore lacks", async () => {
  const own = "dist\r\nnode_modules/\r\n!data/agents/";
  const folder = tempFolder({ ".gitignore": own });
  expect((await agentRunner(folder, ["init", "-y"])).stdout).toContain("Kept your .gitignore, and added: .env data/*");
  const added = "\r\n.env\r\ndata/*\r\n!data/agents/\r\ndata/agents/.*\r\n";
  expect(readFileSync(join(folder, ".gitignore"), "utf8")).toBe(own + added);
});

test("the compiled config is cached only where other users cannot reach it", async () => {
  const [folder, TMPDIR] = [tempFolder(MINIMAL), tempFolder()];
  const list = async () => expect(await agentRunner(folder, ["list"], { env: { TMPDIR } })).toMatchObject({ code: 0 });
  const name = `runner-kit-${process.geteuid()}`;
  const [temporary, local] = [join(TMPDIR, name), join(folder, "node_modules", `.${name}`)];
  mkdirSync(temporary);
  chmodSync(temporary, 0o777);
  await list();
  expect(readdirSync(TMPDIR, { recursive: true })).toEqual([name]);

  chmodSync(temporary, 0o700);
  await list();
  mkdirSync(join(folder, "node_modules"));
  await list();
  for (const cache of [temporary, local]) expect(readdirSync(cache).join()).toContain("agent-runner.config");
  expect(statSync(local).mode & 0o777).toBe(0o700);
});

test.each([
  ["tools", /assistant +Assistant +openai\/gpt-4o-mini +1 /],
  ["multi-agent", /coordinator +Coordinator +openai\/gpt-4o-mini +2 /],
])("the %s starter loads, even with a BOM and CRLF", async (name, row) => {
  const files = Object.entries(starter(name)).map(([path, text]) => [path, fromWindows(text)]);
  const listed = await agentRunner(tempFolder(Object.fromEntries(files)), ["list"]);
  expect(listed).toEqual({ code: 0, stderr: "", stdout: expect.stringMatching(row) });
});

test("list ignores dot-files among the agents", async () => {
  const listed = await agentRunner(tempFolder({ ...MINIMAL, "data/agents/._greeter.json": "\0\x05" }), ["list"]);
  expect(listed).toEqual({ code: 0, stderr: "", stdout: expect.stringContaining("greeter") });
});

const withAgent = (text) => ({ ...MINIMAL, "data/agents/bad.json": text });
const MISNAMED = MINIMAL["data/agents/greeter.json"].replace('"greeter"', '"other"');

test.each([
  ["nope", {}, /unknown command/],
  ["list", {}, /No agent-runner.config.ts/],
  ["list", { [CONFIG]: "export default {" }, /config\.ts could not be loaded: .*Unexpected/s],
  ["list", { [CONFIG]: "export default {}" }, /config\.ts must have a Runner/],
  ["list", withAgent("{ nope"), /bad\.json: is corrupt/],
  ["list", withAgent(MISNAMED), /bad\.json: .*"other"/],
  ["invoke bad hi", withAgent('{ "id": "bad", "name": "Bad" }'), /bad\.json: .*systemPrompt/],
  ["eval --all", { [CONFIG]: MINIMAL[CONFIG], "data/agents/bad.json": "{" }, /bad\.json.*No agent has test cases/s],
  ["eval greeter --threshold 2", MINIMAL, /from 0 to 1/],
])("%s fails with the cause (%#)", async (line, files, cause) => {
  const result = await agentRunner(tempFolder(files), line.split(" "));
  expect(result).toMatchObject({ code: 1, stderr: expect.stringMatching(cause) });
});

test("eval --json prints only results, and fails with a case unless the threshold allows it", async () => {
  const [folder, { env }] = [tempFolder(NOISY), await model(answer("openai", "Go away"))];
  const { code, stdout } = await agentRunner(folder, ["eval", "--all", "--json"], { env });
  expect([code, JSON.parse(stdout).summary.failed]).toEqual([1, 1]);
  expect(await agentRunner(folder, ["eval", "--all", "--threshold", "0"], { env })).toMatchObject({ code: 0 });
});

test.each([
  ["agent file", withAgent("{ nope"), /says hello.*<failure [^>]*bad\.json/s],
  ["config", { [CONFIG]: "export default {" }, /<failure [^>]*could not be loaded/],
])("eval --junit reports a broken %s", async (_, files, report) => {
  const [folder, { env }] = [tempFolder(files), await model(answer("openai", "Hello there"))];
  expect(await agentRunner(folder, ["eval", "--all", "--junit", "e.xml"], { env })).toMatchObject({ code: 1 });
  expect(readFileSync(join(folder, "e.xml"), "utf8")).toMatch(report);
});

test("the playground goes on after a failed turn", async () => {
  const { env } = await model(json({ error: { message: "too rude" } }, 400), answer("openai", "Hello again"));
  const chat = await agentRunner(tempFolder(MINIMAL), ["playground", "greeter"], { env, input: "a\nb\n" });
  expect(chat).toEqual({
    code: 0,
    stdout: expect.stringContaining("Hello again"),
    stderr: expect.stringContaining("too rude"),
  });
});

test("mcp serves the SDK's client, and keeps the config's printing off stdout", async () => {
  const [cwd, { env }] = [tempFolder(NOISY), await model(answer("openai", "Hello there"))];
  const client = new Client({ name: "test", version: "1" });
  const errors = [];
  client.onerror = (error) => errors.push(error);
  onTestFinished(() => client.close());
  const command = { command: process.execPath, args: [BIN, "mcp"], cwd, env };
  await client.connect(new StdioClientTransport({ ...command, stderr: "ignore" }));
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(["invoke_greeter"]);
  const params = { name: "invoke_greeter", arguments: { input: "hi" } };
  expect((await client.callTool(params)).content[0].text).toContain("Hello there");
  expect(errors).toEqual([]);

  const input = `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params })}\n`;
  const piped = await agentRunner(cwd, ["mcp"], { env, input });
  expect(piped).toMatchObject({ code: 0, stderr: "loading\n" });
  expect(JSON.parse(piped.stdout).result.content[0].text).toContain("Hello there");
});
