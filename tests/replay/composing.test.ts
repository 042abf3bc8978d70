// Tests that lean on others: `use`, `session`, and blocks that clean up.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { runUnattended } from "@runner-kit/internal/replay";
import { browserTools } from "st4ck-runner";
import { describe, expect, onTestFinished, test } from "vitest";
import { servePilot } from "../browser-agent/pilot.ts";
import { tempFolder } from "../support/folders.ts";
import { savedEvidence, startRecording } from "../support/recording.ts";
import { replaySteps, startReplay, startSuite } from "../support/replaying.ts";
import { runRunner } from "../support/runner.ts";
import { respond, serveSite } from "../support/site.ts";
import {
  block,
  briefly,
  button,
  click,
  command,
  evaluate,
  fill,
  label,
  navigate,
  report,
  step,
  testFile,
  text,
  visible,
} from "../support/steps.ts";

const use = (file) => step("use", { file });
const env = { ST4CK_SECRET_PW: "pear-7731" };

test("a block with `always` runs after a failure, which still fails the run", async () => {
  const site = await serveSite({ "/": "" });
  const failing = evaluate("'nf: no'");
  const blocks = [
    block([failing]),
    block([report(1)]),
    block([report(2), failing], { always: true }),
    block([report(3)], { always: true }),
  ];
  const { code, last } = await startReplay(testFile(site.url, blocks)).finish();
  expect([code, last.blocks.map((it) => it.status), site.seen]).toEqual([
    1,
    ["failed", "skipped", "failed", "passed"],
    ["2", "3"],
  ]);
});

describe("use", () => {
  test("runs a file with its own secrets and evidence, in a recording and on another deployment", async () => {
    const html = `<input type=password aria-label=Password id=pw><button id=go onclick="saw(pw.value)">Sign in</button><button>Other</button>`;
    const { site, runner, cwd } = await startRecording(html, { out: "parts/enter.md" });
    await runner.finish(...[fill(label("Password"), "pear-7731"), click(button("Sign in"))].map(command));
    const input = [click(button("Other")), use("parts/enter.md")].map(command);
    const recorded = await runRunner(["record", site.url, "--instruction", "Go", "--out", "main.md", "--headless"], {
      cwd,
      input,
    });
    expect([recorded.last.action_count, savedEvidence(join(cwd, "main.md"))[0].effects]).toEqual([2, []]);

    const moved = await serveSite({ "/": html.replace(">Sign in", ">Log in") });
    const run = () => runRunner(["run", "--test-file", "main.md", "--headless", "--base-url", moved.url], { cwd });
    const { last, stdout } = await run();
    expect([last.status, last.healed, moved.seen, stdout.includes("7731")]).toEqual([
      "passed",
      1,
      ["pear-7731"],
      false,
    ]);
    moved.pages["/"] = html.replace("saw(pw.value)", "");
    expect((await run()).last.blocks[0].error.class).toBe("effect_failed");
  });

  test("gives a model no step that it could not take itself", async () => {
    const site = await serveSite({ "/": "<p>Hello" });
    const cwd = tempFolder({ "tests/b.md": testFile(site.url, [block([report(1), navigate("file:///")])]) });
    const pilot = await servePilot(use("b.md"), visible(text("Hello")));
    await runRunner(["record", site.url, "--instruction", "Look", "--headless", ...pilot.flags], { cwd });
    expect([pilot.told()[1], site.seen]).toEqual([expect.stringContaining("not among the origins"), []]);
  });

  test("shares the variables", async () => {
    const site = await serveSite({ "/": "" });
    const files = { "b.md": testFile(site.url, [block([step("store", { name: "b", js: "'{{var.a}}{{unique}}'" })])]) };
    await replaySteps(
      site.url,
      [step("store", { name: "a", js: "1" }), use("b.md"), report("'{{var.b}}' === '1{{unique}}'")],
      { files },
    );
    expect(site.seen).toEqual(["true"]);
  });

  test.each([
    [[block([use("example.md")])], "cycle: example.md uses b.md uses example.md"],
    [[block([use("c.md")])], "there is no"],
    [[block([report(1)], { always: true })], "only plain steps"],
    [[block([report("'{{secret.NONE}}'")])], "ST4CK_SECRET_NONE"],
  ])("is refused before Chrome starts: %#", async (blocks, why) => {
    const site = await serveSite({});
    const { last } = await replaySteps(site.url, [use("b.md")], { files: { "b.md": testFile(site.url, blocks) } });
    expect([last.error.detail, site.requests]).toEqual([expect.stringContaining(why), []]);
  });

  test("passes on the trust that a secret needs, and is refused where only a source is at hand", async () => {
    const site = await serveSite({ "/": "" });
    const [source, secret] = [use("b.md"), report("'{{secret.PW}}'")].map((it) => testFile(site.url, [block([it])]));
    const path = join(tempFolder({ "a.md": source, "b.md": secret }), "a.md");
    const check = (options) => runUnattended({ command: "check", path, ...options });
    await expect(check({ strangersProxy: site.url })).rejects.toThrow("only a trusted caller may run it");
    await expect(check({ isUntrusted: true, url: site.otherUrl })).rejects.toThrow("only a trusted caller may move it");
    await expect(check({ source })).rejects.toThrow("holds only its own source");
  });
});

describe("session", () => {
  const LOGIN = `<input type=password aria-label=Password><button onclick="enter()">Sign in</button><script>
    async function enter() {
      await fetch("/enter", { method: "POST" });
      localStorage.theme = "dark";
      const opening = indexedDB.open("auth", 3);
      opening.onupgradeneeded = () => opening.result.createObjectStore("keys").put({ at: new Date(5), bytes: new Uint8Array([7]) }, "mine");
      opening.onsuccess = () => location.assign("/");
    }</script>`;
  const STORED = `new Promise((done) => { indexedDB.open("auth").onsuccess = ({ target }) => {
    target.result.transaction("keys").objectStore("keys").get("mine").onsuccess = ({ target: { result } }) =>
      done(saw([localStorage.theme, result.at.getTime(), result.bytes[0]])) } })`;
  const HELLO = visible(text("Hello"), briefly);

  async function serveApp() {
    const app = { signIns: 0, valid: "none" };
    const guarded = (request, response) =>
      (request.headers.cookie === app.valid
        ? respond(200, { "content-type": "text/html" }, "<p>Hello")
        : respond(302, { location: "/login" }))(request, response);
    const site = await serveSite({
      "/": guarded,
      "/login": LOGIN,
      "/public": "<p>Welcome",
      "/enter": (_, response) => {
        app.valid = `id=${++app.signIns}`;
        response.writeHead(200, { "set-cookie": `${app.valid}; HttpOnly` }).end();
      },
      "/leave": (_, response) => {
        app.valid = "none";
        response.end();
      },
    });
    const signIn = (password) =>
      testFile(`${site.url}/login`, [
        block([fill(label("Password"), password), click(button("Sign in")), visible(text("Hello"))]),
      ]);
    const signedIn = (steps, path = "/") =>
      testFile(site.url + path, [block(steps)]).replace("name:", "session: sign-in.md\nname:");
    return { app, site, signIn, signedIn };
  }

  test.each([[["."]], [["a.md", "b.md"]]])("signs in once for %j, with cookies and all storage", async (paths) => {
    const { app, site, signIn, signedIn } = await serveApp();
    const each = signedIn([HELLO, navigate("/public"), evaluate(STORED)]);
    const files = { "a.md": each, "b.md": each, "sign-in.md": signIn("{{secret.PW}}") };
    const { code, stdout } = await startSuite(
      site,
      files,
      paths.flatMap((it) => ["--test-file", it]),
      env,
    ).finish();
    expect([code, app.signIns, site.seen], stdout).toEqual([0, 1, ["dark,5,7", "dark,5,7"]]);
  });

  test.each(["/", "/public"])("signs in again when it has stopped working for a test of %s", async (path) => {
    const { app, site, signIn, signedIn } = await serveApp();
    const files = {
      "a.md": signedIn([step("request", { url: "/leave" })]),
      "b.md": signedIn([navigate("/"), HELLO], path),
      "c.md": signedIn([HELLO]),
      "sign-in.md": signIn("{{secret.PW}}"),
    };
    const { last } = await startSuite(site, files, ["--test-file", ".", "--workers", "1"], env).finish();
    expect([last.failed, app.signIns]).toEqual([0, 2]);
  });

  test("that fails is tried once, and fails its tests", async () => {
    const { site, signedIn } = await serveApp();
    const files = {
      "a.md": signedIn([HELLO]),
      "b.md": signedIn([HELLO]),
      "sign-in.md": testFile(`${site.url}/login`, [block([report(1), HELLO])]),
    };
    const { last, messages } = await startSuite(site, files, ["--test-file", "a.md", "--test-file", "b.md"]).finish();
    expect([last.failed, site.seen, messages[0].blocks[0].error.detail]).toEqual([
      2,
      ["1"],
      expect.stringContaining("Signing in with sign-in.md failed"),
    ]);
  });

  test("starts a recording, from the command line and from a tool", async () => {
    const { app, site, signIn } = await serveApp();
    const cwd = tempFolder({ "auth/sign-in.md": signIn("open") });
    const args = ["record", site.url, "--instruction", "Look", "--session", "auth/sign-in.md", "--headless"];
    await runRunner(args, { cwd, input: [command(HELLO)] });
    expect(readFileSync(join(cwd, "tests/look.md"), "utf8")).toContain('session: "../auth/sign-in.md"');
    expect((await runRunner(["run", "--test-file", "tests", "--headless"], { cwd })).code).toBe(0);

    const [before, { tools, close }] = [process.cwd(), browserTools()];
    process.chdir(cwd);
    onTestFinished(() => close().then(() => process.chdir(before)));
    const call = (name, input) => tools.find((tool) => tool.name === name).execute(input);
    await call("start_recording", { url: site.url, instruction: "Again", session: "auth/sign-in.md" });
    await call("wait_until", HELLO.args);
    expect([JSON.parse(await call("finish_recording")).verified, app.signIns]).toEqual([true, 3]);
  });
});
