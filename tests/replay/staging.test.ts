// The options that reach a site which is not public.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { join } from "node:path";
import { browserTools, replay } from "st4ck-runner";
import { expect, onTestFinished, test } from "vitest";
import { servePilot } from "../browser-agent/pilot.ts";
import { issueCertificate } from "../support/certificates.ts";
import { tempFolder } from "../support/folders.ts";
import { startRecording } from "../support/recording.ts";
import { replaySteps } from "../support/replaying.ts";
import { runRunner } from "../support/runner.ts";
import { respond, serveSite } from "../support/site.ts";
import {
  block,
  button,
  click,
  command,
  navigate,
  report,
  step,
  testFile,
  testid,
  text,
  visible,
} from "../support/steps.ts";

const HTML = { "content-type": "text/html" };
const BASIC = `Basic ${btoa("ann:plum-4417")}`;
const KEYS = ["--header", "X-Key: pear-7731", "--http-credentials", "ann:plum-4417"];

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

/** Asks for both keys, and shows them on its page. */
function locked(request, response) {
  const { authorization, "x-key": key } = request.headers;
  if (authorization !== BASIC) return response.writeHead(401, { "www-authenticate": "Basic" }).end("Who?");
  response
    .writeHead(key ? 200 : 403, HTML)
    .end(`<h1>${key} ${authorization}</h1><button onclick="textContent = 'Done'">Go</button>`);
}

test("headers and credentials go to the test's origin only, even through a redirect", async () => {
  const leaked = [];
  const other = await serveSite({
    "/": ({ headers }, response) => {
      leaked.push(headers["x-key"] ?? headers.authorization ?? "nothing");
      response.writeHead(401, { "www-authenticate": "Basic" }).end("Who?");
    },
  });
  const site = await serveSite({ "/": locked, "/away": respond(302, { location: other.url }) });
  const steps = [step("request", { url: "/" }), navigate("/away", { status: 401 })];
  const { code, stdout } = await replaySteps(site.url, steps, { args: KEYS });
  expect([code, leaked, stdout.match(/7731|YW5u/)], stdout).toEqual([0, ["nothing"], null]);
});

test("a model records with them, and neither it nor the file learns them", async () => {
  const [site, cwd] = [await serveSite({ "/": locked }), tempFolder()];
  const pilot = await servePilot(click(button("Go")), visible(text("Done")));
  const { last } = await runRunner(["record", site.url, "--instruction", "Go", "--headless", ...KEYS, ...pilot.flags], {
    cwd,
  });
  expect(last.verified, JSON.stringify(last)).toBe(true);
  const file = last.path;
  expect(readFileSync(file, "utf8") + pilot.told()).not.toMatch(/7731|4417|YW5u/);
  expect((await replay(file, { header: ["X-Key: pear-7731"], httpCredentials: "ann:plum-4417" })).status).toBe("pass");
});

test("a tool cannot be led to take them elsewhere", async () => {
  const site = await serveSite({ "/": "<p>Hello" });
  const { tools, close } = browserTools({ header: ["X-Key: pear-7731"] });
  onTestFinished(close);
  const call = (name, input) => tools.find((tool) => tool.name === name).execute(input);
  const path = join(tempFolder({ "a.md": testFile(site.url, [block([report(1)])]) }), "a.md");
  await expect(call("replay", { path, url: site.otherUrl })).rejects.toThrow("only a trusted caller");
  await call("start_recording", { url: site.url, instruction: "Look" });
  await call("discard_recording");
  await expect(call("start_recording", { url: site.otherUrl, instruction: "Look" })).rejects.toThrow(
    "recordings stay on",
  );
});

test("a proxy gets the traffic, and its own credentials alone", async () => {
  const [site, given] = [await serveSite({}), new Set()];
  const proxy = createServer(({ headers }, response) => {
    const login = headers["proxy-authorization"];
    if (!login) return response.writeHead(407, { "proxy-authenticate": "Basic" }).end();
    given.add(atob(login.slice(6)));
    response.writeHead(200, HTML).end("<p>Proxied");
  });
  const args = ["--proxy", `http://bob:fig-2210@${await listen(proxy)}`, ...KEYS];
  const { code } = await replaySteps(site.url, [visible(text("Proxied"))], { args });
  expect([code, [...given], site.requests]).toEqual([0, ["bob:fig-2210"], []]);
});

test("an unknown certificate is accepted only on request", async () => {
  const url = `https://${await listen(createSecureServer(issueCertificate(), respond(200, HTML, "<p>Hello")))}`;
  const run = async (...args) =>
    (await replaySteps(url, [visible(text("Hello")), step("request", { url: "/" })], { args })).code;
  expect([await run(), await run("--ignore-https-errors")]).toEqual([1, 0]);
});

test("a recording keeps its test id attribute", async () => {
  const html =
    "<button data-testid=go onclick=saw('usual')>A</button><button data-e2e=go onclick=saw('chosen')>B</button>";
  const { site, runner, file } = await startRecording(html, { args: ["--test-id-attribute", "data-e2e"] });
  await runner.finish(command(click(testid("go"))));
  const { last } = await runRunner(["run", "--test-file", file, "--headless"]);
  expect([last.healed, site.seen]).toEqual([0, ["chosen", "chosen"]]);
});

test.each(["--header", "--http-credentials", "--proxy"])("a bad %s is refused, and not quoted", async (flag) => {
  const site = await serveSite({});
  const { last, stdout, stderr } = await replaySteps(site.url, [report(1)], { args: [flag, "pear 7731"] });
  expect([last.error.class, (stdout + stderr).includes("7731")]).toEqual(["usage_error", false]);
});
