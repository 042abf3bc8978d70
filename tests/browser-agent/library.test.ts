import { existsSync } from "node:fs";
import { join } from "node:path";
import { createRunner } from "@agent-runner/core";
import { browserTools, ReplayError, record, replay } from "st4ck-runner";
import { beforeEach, expect, onTestFinished, test } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { agent, rejection } from "../support/scripted-model.ts";
import { serveSite } from "../support/site.ts";
import { block, click, css, navigate, step, testFile } from "../support/steps.ts";
import { BUY, SHOP, servePilot, THANKED } from "./pilot.ts";

beforeEach(() => {
  const before = process.cwd();
  process.chdir(tempFolder());
  onTestFinished(() => process.chdir(before));
});

const saved = (url, steps) => join(tempFolder({ "a.md": testFile(url, [block(steps)]) }), "a.md");

async function recordWith(url, ...turns) {
  return record({ url, instruction: "Buy", agent: "local/x", agentUrl: (await servePilot(...turns)).baseURL });
}

test("record gives a verified file, and replay gives its result here or on another deployment", async () => {
  const [site, broken] = [await serveSite({ "/": SHOP }), await serveSite({ "/": SHOP.replace("Thanks", "Sorry") })];
  const recorded = await recordWith(site.url, ...BUY, THANKED);
  expect(recorded).toMatchObject({ name: "buy", verified: true, action_count: 3 });

  const passed = await replay(recorded.path);
  expect([passed.status, passed.details.steps.length, site.seen.length]).toEqual(["pass", 3, 2]);

  const failed = await replay(recorded.path, { baseUrl: broken.url, timeoutMs: 1500 });
  expect([failed.status, failed.details.steps.map((it) => it.passed)]).toEqual(["fail", [true, true, false]]);
  expect(Buffer.from(failed.evidence.screenshot, "base64").toString("hex", 0, 3)).toBe("ffd8ff");
});

test("work that is given up, or cannot start, rejects with its cause", async () => {
  const { url } = await serveSite({ "/": SHOP });
  for (const [work, code, message] of [
    [() => recordWith(url, step("abort", { reason: "sold out" })), "aborted", /sold out/],
    [() => record({ url, instruction: "Buy" }), "usage_error", /agent/],
    [() => record({ url, instruction: "Buy", agent: "gpt" }), "usage_error", /<provider>\/<model>/],
    [() => replay("none.md"), "invalid_test_file", /none\.md/],
  ]) {
    const error = await rejection(work());
    expect(error).toBeInstanceOf(ReplayError);
    expect([error.code, error.message]).toEqual([code, expect.stringMatching(message)]);
  }
  expect(existsSync("tests/buy.md")).toBe(false);
});

test("a signal stops a replay", async () => {
  const controller = new AbortController();
  const { url } = await serveSite({ "/": SHOP, "/stop": () => controller.abort(new Error("Enough")) });
  const file = saved(url, [navigate("/stop"), click(css("#none"))]);
  await expect(replay(file, { signal: controller.signal })).rejects.toThrow("Enough");
});

test("replay takes an agent for its questions, and does not wait for one otherwise", async () => {
  const file = saved((await serveSite({ "/": SHOP })).url, [step("check", { assertion: "It is a shop" })]);
  const { baseURL } = await servePilot(JSON.stringify({ reasoning: "It sells", verdict: "pass" }));
  expect((await replay(file, { agent: "local/x", agentUrl: baseURL })).status).toBe("pass");
  expect((await replay(file)).status).toBe("error");
});

test("an agent of @agent-runner/core records with browserTools", async () => {
  const site = await serveSite({ "/": SHOP });
  const [start, finish] = [step("start_recording", { url: site.url, instruction: "Buy" }), step("finish_recording")];
  const model = await servePilot(start, ...BUY, finish, THANKED, finish);
  const browser = browserTools();
  onTestFinished(() => browser.close());
  const runner = createRunner({ tools: browser.tools, providers: { local: { baseURL: model.baseURL } } });
  runner.registerAgent(agent("a", { model: { provider: "local", name: "x" }, tools: browser.references }));

  expect((await runner.invoke("a", "Record a purchase")).output).toBe("Done");
  const offered = model.requests[0].body.tools.find((tool) => tool.function.name === "fill");
  expect(offered.function.parameters.required).toEqual(["value"]);
  expect(model.told()[4]).toContain("End with a `wait_until`");
  expect(model.told()[6]).toMatch(/verified\W+true/);
  expect([existsSync("tests/buy.md"), site.seen]).toEqual([true, ["order Ada"]]);

  await browser.close();
  await expect(browser.tools[0].execute(start.args)).rejects.toThrow("have been closed");
});

test("browserTools shows a screenshot to the model as an image", async () => {
  const site = await serveSite({ "/": SHOP });
  const model = await servePilot(step("start_recording", { url: site.url, instruction: "Look" }), step("screenshot"));
  const browser = browserTools();
  onTestFinished(() => browser.close());
  const runner = createRunner({ tools: browser.tools, providers: { local: { baseURL: model.baseURL } } });
  runner.registerAgent(agent("a", { model: { provider: "local", name: "x" }, tools: browser.references }));
  await runner.invoke("a", "Look at the shop");
  expect(JSON.stringify(model.requests[2].body.messages)).toContain("data:image/jpeg;base64,/9j/");
});

test("an abort ends a browser tool's call at once, drops one that waits, and leaves the tools working", async () => {
  const held = [];
  const site = await serveSite({ "/": SHOP, "/held": (_, response) => held.push(response), "/dropped": "" });
  const browser = browserTools();
  onTestFinished(() => browser.close());
  const use = ({ primitive, args }, ctx) => browser.tools.find(({ name }) => name === primitive).execute(args, ctx);
  await use(step("start_recording", { url: site.url, instruction: "Buy" }));

  const controller = new AbortController();
  const calls = ["/held", "/dropped"].map((path) => rejection(use(navigate(site.url + path), controller)));
  await expect.poll(() => held.length).toBe(1);
  controller.abort(new Error("Enough"));
  expect(await Promise.all(calls)).toMatchObject([{ message: "Enough" }, { message: "Enough" }]);

  held[0].writeHead(200, { "content-type": "text/html" }).end("<h1>Released</h1>");
  expect(await use(step("snapshot"))).toContain("Released");
  expect(site.requests).not.toContain("/dropped");
});
