import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { serveHosted } from "../support/hosted.ts";
import { field } from "../support/markup.ts";
import { json, serveModel } from "../support/model-server.ts";
import { savedActions } from "../support/recording.ts";
import { startReplay } from "../support/replaying.ts";
import { runRunner } from "../support/runner.ts";
import { respond, serveSite } from "../support/site.ts";
import * as steps from "../support/steps.ts";
import { BUY, SECRET, SHOP, servePilot, THANKED } from "./pilot.ts";

const { block, button, click, evaluate, fill, label, link, navigate, press, step, text, upload, visible } = steps;
const matching = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

async function recordWith(turns, { pages = { "/": SHOP }, args = [], cwd = tempFolder(), env } = {}) {
  const [site, model] = [await serveSite(pages), await servePilot(...turns)];
  const command = ["record", site.url, "--instruction", "Buy", "--headless", ...model.flags, ...args];
  return { site, model, cwd, file: join(cwd, "tests/buy.md"), run: await runRunner(command, { cwd, env }) };
}

describe("record --agent", () => {
  test("saves the steps that passed, and verifies them by a replay with no model", async () => {
    const { site, model, file, run } = await recordWith([step("snapshot"), step("continue"), ...BUY, THANKED]);
    expect(run.messages).toMatchObject([{ type: "record_complete", verified: true, action_count: 3 }]);
    expect([run.code, site.seen]).toEqual([0, ["order Ada"]]);
    expect(savedActions(file).map((action) => action.primitive)).toEqual(["fill", "click", "wait_until"]);
    expect(model.told()).toEqual(matching(/Task: Buy.*button/s, /Buy/, /continue/, /Done/, /Thanks/, /not changed/));
  });

  test("a flow that works only once is verified too", async () => {
    let visits = 0;
    const once = (...exchange) => respond(200, { "content-type": "text/html" }, visits++ ? "Gone" : "Hi")(...exchange);
    const { run } = await recordWith([visible(text("Hi"))], { pages: { "/": once } });
    expect([run.code, run.last.verified, visits]).toEqual([0, true, 1]);
  });

  test("a model that stops with no assertion is asked for one", async () => {
    const { model, run } = await recordWith([...BUY, "Bought", THANKED]);
    expect(model.told()[3]).toContain("Assert the outcome now");
    expect([run.code, run.last.verified]).toEqual([0, true]);
  });

  test.each([
    ["it never asserts", [...BUY, steps.until("networkidle")], [], /not a `wait_until` that passed/, 5],
    ["it acts after its assertion", [...BUY, THANKED, BUY[0]], [], /not a `wait_until` that passed/, 6],
    ["its budget is spent", [...BUY, THANKED], ["--max-steps", "2"], /budget of 2 steps/, 3],
    ["it gives up", [step("abort", { reason: "sold out" })], [], /gave up: sold out/, 1],
  ])("nothing is saved when %s", async (_cause, turns, args, reason, calls) => {
    const { model, file, run } = await recordWith(turns, { args });
    expect(run.last).toMatchObject({ type: "agentic_aborted", reason: expect.stringMatching(reason) });
    expect([run.code, existsSync(file), model.requests.length]).toEqual([1, false, calls]);
  });

  test("a vendor's refusal ends the recording and is shown", async () => {
    const { baseURL } = await serveModel(json({ error: { message: "No such model" } }, 404));
    const { file, run } = await recordWith([], { args: ["--agent-url", baseURL] });
    expect([run.code, existsSync(file), run.last.reason]).toEqual([1, false, ...matching(/No such model/)]);
  });

  test.each([
    [["--agent", "gpt"], /<provider>\/<model>/],
    [["--agent", "local/"], /<provider>\/<model>/],
    [["--max-steps", "0"], /--max-steps/],
    [["--allow-origin", "nowhere"], /--allow-origin/],
  ])("%j is refused before anything starts", async (args, detail) => {
    const { site, model, run } = await recordWith([], { args });
    expect(run.last.error).toEqual({ class: "usage_error", detail: expect.stringMatching(detail) });
    expect([run.code, site.requests, model.requests]).toEqual([1, [], []]);
  });

  test("a limit for the agent is refused without --agent, since it would limit nothing", async () => {
    const { url } = await serveSite({});
    const { code, last } = await runRunner(["record", url, "--instruction", "Buy", "--allow-origin", url]);
    expect([code, last.error.detail]).toEqual([1, ...matching(/need --agent/)]);
  });
});

describe("the agent's limits", () => {
  test("it types a secret by name, and the value reaches the page alone", async () => {
    const page = `${field("Key", "id=key")}<button onclick="this.after('Welcome ' + key.value)">Enter</button>`;
    const turns = [
      fill(label("Key"), "{{secret.KEY}}"),
      evaluate("btoa(key.value)"),
      steps.until("custom", { js: "key.value" }),
      press("Backspace", label("Key")),
      fill(label("Key"), "x{{secret.KEY}}"),
      navigate("/?{{secret.KEY}}"),
      click(button("Enter")),
      visible(text("Welcome")),
    ];
    const { site, model, cwd, file, run } = await recordWith(turns, {
      pages: { "/": page },
      env: { ST4CK_SECRET_KEY: SECRET },
    });
    expect(model.told().slice(0, 8)).toEqual(
      matching(/use: .*KEY/, /Done/, /Scripts are off/, /Scripts are off/, /keys are/, /whole/, /whole/, /Welcome/),
    );
    expect([run.code, run.last.secrets, site.seen]).toEqual([0, ["KEY"], [`Key=${SECRET}`]]);
    expect(savedActions(file)[0].args.value).toBe("{{secret.KEY}}");
    const files = readdirSync(cwd, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    const written = files.map((entry) => readFileSync(join(entry.parentPath, entry.name), "utf8"));
    expect(JSON.stringify([model.requests, run.stdout, run.stderr, written])).not.toContain(SECRET);
  });

  test.each([
    ["navigate", (url) => navigate(url)],
    ["a link", () => click(link("Away"))],
    ["a redirect", () => navigate("/out")],
    ["a link to a new tab", () => click(link("Tab"))],
    ["a popup", () => click(button("Pop"))],
  ])("it cannot leave the origin by %s, and goes on where it was", async (_way, leave) => {
    const { url, requests } = await serveSite({ "/": "Elsewhere" });
    const exits = `<a href=${url}>Away</a> <a href=${url} target=_blank>Tab</a> <button onclick="window.open('${url}')">Pop</button>`;
    const pages = { "/": SHOP + exits, "/out": respond(302, { location: url }) };
    const { model, run } = await recordWith([leave(url), ...BUY, THANKED], { pages, args: ["--timeout-ms", "4000"] });
    expect(model.told().slice(1, 4)).toEqual(matching(`${url} is not among the origins`, /^"?Done/, /^"?Done/));
    expect([run.code, run.last.action_count, requests]).toEqual([0, 3, []]);
  });

  test("frames stay on the origin too, and a widget from elsewhere fails no step", async () => {
    const { url, requests } = await serveSite({ "/": "Elsewhere" });
    const frames = `<iframe src=${url}></iframe><iframe name=side src=/side></iframe><a href=${url} target=side>Away</a>`;
    const turns = [click(link("Away")), ...BUY, THANKED, step("abort", { reason: "seen enough" })];
    const { model } = await recordWith(turns, { pages: { "/": SHOP + frames, "/side": "Beside" } });
    const refusal = `${url} is not among the origins`;
    expect(model.told().slice(0, 3)).toEqual(matching(`${refusal}[^]*Beside`, refusal, /^"?Done/));
    expect(requests).toEqual([]);
  });

  test("--allow-origin opens another origin, and no local file", async () => {
    const { url } = await serveSite({ "/": "Elsewhere" });
    const local = `file://${tempFolder({ "note.html": "Private" })}/note.html`;
    const turns = [navigate(local), click(link("Away")), visible(text("Elsewhere"))];
    const options = { pages: { "/": `<a href=${url}>Away</a>` }, args: ["--allow-origin", url] };
    const { model, run } = await recordWith(turns, options);
    expect(model.told().slice(1, 3)).toEqual(matching(/not among the origins/, /Elsewhere/));
    expect([run.code, run.last.action_count]).toEqual([0, 2]);
  });

  test("it uploads only plain files of the working folder", async () => {
    const root = tempFolder({
      "out.txt": "",
      "app/ok.txt": "",
      "app/.env": "",
      "app/.keys/id": "",
      "app/docs/.key": "",
    });
    const cwd = join(root, "app");
    symlinkSync(join(root, "out.txt"), join(cwd, "link.txt"));
    const refused = ["../out.txt", join(root, "out.txt"), "link.txt", ".env", ".keys/id", "missing.txt", "docs"];
    const turns = [...refused, "ok.txt"].map((name) => upload(label("File"), [name]));
    const pages = {
      "/": `<label>File <input type=file onchange="saw(this.files[0].name); this.after('Got')"></label>`,
    };
    const { site, model, run } = await recordWith([...turns, visible(text("Got"))], { pages, cwd });
    expect(model.told().slice(1, 8)).toEqual(matching(...refused.map(() => /outside the working folder/)));
    expect([run.code, site.seen]).toEqual([0, ["ok.txt"]]);
  });
});

describe("run --agent", () => {
  const agentic = block([], { block_mode: "agentic", agentic_brief: "Buy as Ada", expected_outcome: "She is thanked" });
  const check = step("check", { assertion: "The order went through" });
  const schema = { type: "object", properties: { buyer: { type: "string" } }, required: ["buyer"] };

  async function replayWith(blocks, options) {
    const site = await serveSite({ "/": SHOP });
    return { site, run: await startReplay(steps.testFile(site.url, blocks), options).finish() };
  }

  test("the agent carries out an agentic block and answers check, see and extract", async () => {
    const answers = [{ reasoning: "It thanks her", verdict: "pass" }, { answer: "Ada" }, { buyer: "Ada" }];
    const model = await servePilot(...BUY, THANKED, "Done", ...answers.map((it) => JSON.stringify(it)));
    const questions = block([check, step("see", { question: "Who bought?" }), step("extract", { schema })]);
    const { site, run } = await replayWith([agentic, questions], { args: model.flags });
    expect([run.code, run.messages.length, site.seen]).toEqual([0, 1, ["order Ada"]]);
    expect(run.last.blocks[1].actions.map((it) => it.evidence.result)).toEqual([answers[0], "Ada", answers[2]]);
    expect(model.told()[0]).toMatch(/Buy as Ada.*She is thanked/s);
    expect(model.told()[4]).toMatch(/The order went through.*Thanks, Ada/s);
  });

  test("an account's password can be typed, but not read by a script", async () => {
    const password = "{{profile.password}}";
    const turns = [evaluate(`btoa("${password}")`), fill(label("Name"), password), evaluate("btoa(who.value)")];
    const model = await servePilot(...turns, visible(button("Buy")));
    const hosted = await serveHosted([{ ...agentic, role: "admin" }], { html: SHOP });
    expect((await hosted.start(model.flags).finish()).code).toBe(0);
    expect(model.told().slice(1, 4)).toEqual(matching(/whole `value`/, /Done/, /Scripts are off/));
    expect(JSON.stringify(model.requests)).not.toContain("sesame");
  });

  test("its verdict of fail fails the test", async () => {
    const model = await servePilot(JSON.stringify({ reasoning: "No thanks shown", verdict: "fail" }));
    const { run } = await replayWith([block([check])], { args: model.flags });
    expect([run.code, run.last.blocks[0].error]).toMatchObject([1, { class: "check_failed" }]);
    expect(run.last.blocks[0].error.detail).toContain("No thanks shown");
  });

  test("without the flag no model is called, though one is configured", async () => {
    const { baseURL, requests } = await servePilot();
    const { run } = await replayWith([agentic], { env: { OPENAI_API_KEY: "unused", OPENAI_BASE_URL: baseURL } });
    expect([run.code, run.messages[0].type, requests]).toEqual([1, "agentic_pause", []]);
  });
});
