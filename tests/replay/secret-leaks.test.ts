// A known secret reaches no file, name, log or report.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { PASSWORD as ACCOUNT_PASSWORD, serveHosted } from "../support/hosted.ts";
import { field } from "../support/markup.ts";
import { savedActions } from "../support/recording.ts";
import { runRunner } from "../support/runner.ts";
import { serveSite } from "../support/site.ts";
import { block, command, css, evaluate, fill, label, navigate, press, step, text } from "../support/steps.ts";

const PASSWORD = "Plum7 tiger&co";
const LEAK = /plum7|tiger/i;
const form = field("Password", "type=password") + field("Note");

/** Records, replays with reports, and gives all that either left, but for the secrets file. */
async function recordAndReplay(site, steps, { url = site.url, instruction = "Sign in", env = {} } = {}) {
  const cwd = tempFolder();
  const args = ["record", url, "--instruction", instruction, "--headless"];
  const recorded = await runRunner(args, { cwd, env, input: steps.map(command) });
  expect(recorded.last, recorded.stdout).toMatchObject({ type: "record_complete", failed_count: 0 });
  site.seen.length = 0;
  const reports = ["--reporter=html", "--reporter=junit"];
  const replayed = await runRunner(["run", "--test-file=tests", "--headless", ...reports], { cwd, env });
  expect(replayed.code, replayed.stdout).toBe(0);
  const files = readdirSync(cwd, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const written = files.map(({ parentPath, name }) =>
    parentPath.endsWith("secrets") ? name : name + readFileSync(join(parentPath, name), "utf8"),
  );
  const output = [recorded.messages.slice(1), recorded.stderr, replayed.stdout, replayed.stderr];
  return { recorded, file: recorded.last.path, left: JSON.stringify([written, output]) };
}

test("a password in the instruction names neither the file nor the secret", async () => {
  const site = await serveSite({ "/": form });
  const steps = [fill(label("Password"), PASSWORD)];
  const { recorded, left } = await recordAndReplay(site, steps, { instruction: `Sign in with ${PASSWORD}` });
  expect(recorded.last).toMatchObject({ name: "sign-in-with", secrets: ["SIGN_IN_WITH_PASSWORD_1"] });
  expect(left).not.toMatch(LEAK);
});

test("a secret from the environment is masked from the first line, and named where it is spelt out", async () => {
  const site = await serveSite({ "/": `${form}<script>throw new Error("Bad key ${PASSWORD}")</script>` });
  const options = { instruction: `Use ${PASSWORD}`, env: { ST4CK_SECRET_KEY: PASSWORD } };
  const { recorded, file, left } = await recordAndReplay(site, [fill(label("Note"), `key: ${PASSWORD}.`)], options);
  expect(recorded.messages[0].page_errors).toEqual([expect.stringContaining("Bad key ********")]);
  expect([savedActions(file)[0].args.value, site.seen]).toEqual(["key: {{secret.KEY}}.", [`Note=key: ${PASSWORD}.`]]);
  expect(left + recorded.stdout).not.toMatch(LEAK);
});

test("a password inside a longer text, a locator or an address is named", async () => {
  const site = await serveSite({ "/": form, "/in": "<script>saw(new URL(location).searchParams.get('p'))</script>" });
  const steps = [
    fill(label("Password"), PASSWORD),
    fill(label("Note"), `It is ${PASSWORD} today`),
    step("wait_until", { kind: "hidden", locator: text(`Wrong: ${PASSWORD}`) }),
    navigate(`/in?p=${encodeURIComponent(PASSWORD)}`),
  ];
  const { left } = await recordAndReplay(site, steps);
  expect(site.seen).toEqual([`Password=${PASSWORD}`, `Note=It is ${PASSWORD} today`, PASSWORD]);
  expect(left).not.toMatch(LEAK);
});

test.each([
  ["with a locator", label("Password")],
  ["on the focus", undefined],
])("a password typed key by key %s becomes one secret", async (_how, locator) => {
  const site = await serveSite({
    "/": `<form onsubmit="saw(p.value); return false">
    <label>Password <input id=p type=password autofocus></label></form>`,
  });
  const keys = [..."Plum8", "Backspace", ..."7tiger", "Enter"].map((key) => press(key, locator));
  const { file, left } = await recordAndReplay(site, [...keys, evaluate("p.value")]);
  expect(savedActions(file).map(({ args }) => args.text ?? args.key ?? args.js)).toEqual([
    "{{secret.SIGN_IN_PASSWORD_1}}",
    "Enter",
    "p.value",
  ]);
  expect(site.seen).toEqual(["Plum7tiger"]);
  expect(left).not.toMatch(LEAK);
});

test("a field in an arm that did not run is taken for a password, unless its locator says otherwise", async () => {
  const site = await serveSite({ "/": form });
  const condition = { kind: "visible", locator: label("Note") };
  const arm = [fill(label("Email"), "ann@example.com"), fill(css("#f2"), PASSWORD)];
  const { left } = await recordAndReplay(site, [step("branch", { condition, else: arm })]);
  expect(left).toContain("ann@example.com");
  expect(left).not.toMatch(LEAK);
});

test.each([
  ["the base address", (url) => [url, []]],
  ["a navigation", (url, site) => [`${site.url}/open`, [navigate(url)]]],
])("credentials in %s become a secret, and relative requests work under them", async (_where, arrange) => {
  const expected = `Basic ${btoa(`ann:${PASSWORD}`)}`;
  const guarded = (body) => (request, response) =>
    request.headers.authorization === expected
      ? response.writeHead(200, { "content-type": "text/html" }).end(body)
      : response.writeHead(401, { "www-authenticate": 'Basic realm="staging"' }).end();
  const site = await serveSite({ "/": guarded("Home"), "/data": guarded(expected), "/open": "" });
  const [url, first] = arrange(site.url.replace("//", `//ann:${encodeURIComponent(PASSWORD)}@`), site);
  const fetched = evaluate("fetch('/data').then((reply) => reply.ok ? reply.status : 'nf: refused')");
  const { file, left } = await recordAndReplay(site, [...first, fetched], { url });
  expect(readFileSync(file, "utf8")).toContain("//ann:{{secret.SIGN_IN_PASSWORD_1}}@");
  expect(left).not.toMatch(LEAK);
});

test("credentials are not offered to another origin that asks for them", async () => {
  const offered = [];
  const ask = (request, response) => {
    offered.push(request.headers.authorization);
    response.writeHead(401, { "www-authenticate": "Basic" }).end();
  };
  const other = await serveSite({ "/": ask });
  const site = await serveSite({ "/": `<iframe src="${other.url}"></iframe>` });
  await recordAndReplay(site, [evaluate("1")], { url: site.url.replace("//", "//ann:Plum7@") });
  expect(offered).toEqual([undefined, undefined]);
});

test("a hosted account's password goes to the test's origin, and to those allowed", async () => {
  const other = await serveSite({ "/": form });
  const steps = [navigate(other.url), fill(label("Password"), "{{profile.password}}")];
  const { start } = await serveHosted([block(steps, { role: "admin" })]);
  const refused = await start().finish();
  expect([refused.last.blocks[0].error.detail, other.seen]).toEqual([expect.stringContaining("withheld"), []]);
  const allowed = await start([`--allow-origin=${other.url}`]).finish();
  expect([allowed.code, other.seen]).toEqual([0, [`Password=${ACCOUNT_PASSWORD}`]]);
});
