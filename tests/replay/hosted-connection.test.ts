// Every run here ends at its first call, so none starts Chrome.
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { serveHosted, TOKEN, toolReply } from "../support/hosted.ts";
import { block } from "../support/steps.ts";

const bearer = (token) => ({ headers: { Authorization: `Bearer ${token}` } });
const config = (mcpServers) => JSON.stringify({ mcpServers });
const nearest = { ".mcp.json": config({ st4ck: bearer("file") }) };

test.each([
  ["ST4CK_TOKEN first", nearest, ["argument"], "variable", "variable"],
  ["the argument next", nearest, ["argument"], undefined, "argument"],
  [
    "st4ck-qa before other entries",
    { ".mcp.json": config({ "st4ck-x": bearer("x"), st4ck: bearer("plain"), "st4ck-qa": bearer("qa") }) },
    [],
    undefined,
    "qa",
  ],
  [
    "a parent folder, past a damaged file",
    { ...nearest, "a/b/.mcp.json": "{", "a/.mcp.json": config({ other: bearer("other") }) },
    [],
    undefined,
    "file",
  ],
])("the token comes from %s", async (_source, files, args, ST4CK_TOKEN, token) => {
  const { start, calls } = await serveHosted([]);
  await start(args, { cwd: join(tempFolder({ ...files, "a/b/keep": "" }), "a/b"), env: { ST4CK_TOKEN } }).finish();
  expect(calls.map(({ headers }) => headers.authorization)).toEqual([`Bearer ${token}`]);
});

test("an address in .mcp.json gives its apiKey and is not contacted", async () => {
  const { site, start, calls } = await serveHosted([]);
  const cwd = tempFolder({ ".mcp.json": config({ "st4ck-dev": { url: `${site.url}/mcp?apiKey=key` } }) });
  await start([], { cwd, env: { ST4CK_TOKEN: undefined } }).finish();
  expect([calls[0].headers.authorization, site.requests]).toEqual(["Bearer key", []]);
});

test("with no token within ten folders, nothing is called", async () => {
  const { start, calls } = await serveHosted([]);
  const deep = "a/".repeat(10);
  const cwd = join(tempFolder({ ...nearest, [`${deep}keep`]: "" }), deep);
  const { code, last } = await start([], { cwd, env: { ST4CK_TOKEN: undefined } }).finish();
  expect([code, last.error.class, calls]).toEqual([1, "usage_error", []]);
});

const json =
  (body, status = 200) =>
  (response) =>
    response.writeHead(status).end(JSON.stringify(body));

test.each([
  ["a refusing status", json(`Unknown ${TOKEN}`, 401), /401/],
  ["a JSON-RPC error", json({ error: { code: -1, message: `Bad ${TOKEN}` } }), /Bad/],
  ["isError", json({ result: { isError: true, content: [{ type: "text", text: "Broken" }] } }), /Broken/],
  ["a payload error", { error: "No such test" }, /No such test/],
  ["success: false", { success: false }, /get_test_details/],
  ["a test with no blocks", { scenario_blocks: [] }, /no blocks/],
  ["a dropped connection", (response) => response.destroy(), /get_test_details/],
])("%s is an mcp_error that hides the token", async (_fault, reply, detail) => {
  const { start } = await serveHosted([], { tools: { get_test_details: () => reply } });
  const { code, messages, stdout, stderr } = await start().finish();
  const error = { class: "mcp_error", detail: expect.stringMatching(detail) };
  expect([code, messages]).toEqual([1, [{ type: "runner_error", error }]]);
  expect(stdout + stderr).not.toContain(TOKEN);
});

test("a reply is read from an event stream that stays open", async () => {
  const frames = [
    { method: "notifications/progress" },
    toolReply({ scenario_blocks: [block([{ primitive: "teleport" }])] }),
  ];
  const stream = (response) =>
    response
      .writeHead(200, { "content-type": "text/event-stream" })
      .write(frames.map((frame) => `data: ${JSON.stringify(frame)}\n\n`).join(""));
  const { start } = await serveHosted([], { tools: { get_test_details: () => stream } });
  expect((await start().finish()).last.error).toEqual({
    class: "invalid_test_file",
    detail: expect.stringContaining("teleport"),
  });
});
