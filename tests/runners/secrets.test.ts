// What a function runner's result, evidence and log show of its secrets, and of why it did not pass.
import { runRunners } from "runners";
import { closeBrowser, withPlaywright } from "runners/playwright";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { JPEG, SECRET, SECRET_ENV, TROUBLE, TROUBLED } from "../support/checks.ts";
import { cli, printedUrl, project, runJson, startCli } from "../support/projects.ts";
import { hang, runnerSource } from "../support/runners-api.ts";
import { closedAddress, serveSite } from "../support/site.ts";

afterAll(() => closeBrowser());

const MASK = "********";
const IMPORT = `import { withPlaywright } from "runners/playwright";`;
const OPEN = `const { page } = await withPlaywright(ctx, input.url, { waitUntil: "load" })`;

test("variables and an address's password reach no result or log, however the runner ends", async () => {
  const told = "[process.env.ST4CK_SECRET_PIN, process.env.ST4CK_SECRET_LATE, input.url].join(' ')";
  const cwd = project({
    "src/a.ts": `process.env.ST4CK_SECRET_LATE = "set-by-the-file";
      ${runnerSource("returns", `const text = ${told}; ctx.log(text, { text }); return { name: text, status: "pass", details: { [text]: text } }`)}
      ${runnerSource("throws", `throw new Error(${told})`)}
      ${runnerSource("crashes", `setTimeout(() => { throw new Error(${told}) }); await new Promise(() => {})`)}`,
  });
  const { results, stderr } = await runJson(cwd, ["--url", "http://ann:open%20sesame@127.0.0.1/"], SECRET_ENV);
  const text = `${MASK} ${MASK} http://ann:${MASK}@127.0.0.1/`;
  expect(results).toMatchObject([
    { name: text, details: { [text]: text } },
    { errorMessage: text },
    { errorMessage: text },
  ]);
  expect(stderr).toContain(`"text":"${text}"`);
  expect(stderr).not.toMatch(new RegExp(`${SECRET}|set-by-the-file|sesame`));
});

test("what a runner prints itself is masked", async () => {
  const body = `const pin = process.env.ST4CK_SECRET_PIN;
    console.log("log", pin); console.error({ url: input.url }); process.stdout.write(Buffer.from("bytes " + pin));
    return { status: "pass" }`;
  const cwd = project({ "src/a.ts": runnerSource("prints", body) });
  const { stderr } = await runJson(cwd, ["--url", "http://ann:sesame@127.0.0.1/"], SECRET_ENV);
  expect(stderr).toContain(`log ${MASK}\n{ url: 'http://ann:${MASK}@127.0.0.1/' }\nbytes ${MASK}`);
});

test("runRunners masks details that hold a secret, and hands others back untouched", async () => {
  vi.stubEnv("ST4CK_SECRET_PIN", SECRET);
  onTestFinished(() => vi.unstubAllEnvs());
  const clean = { when: new Date(0), big: 1n };
  const headers = new Map<string, unknown>([["pin", SECRET]]);
  headers.set("self", headers);
  const runners = [clean, { headers }].map((details) => async () => ({ status: "pass", details }));
  const [first, second] = (await runRunners({ runners })).results;
  expect(first.details).toBe(clean);
  expect(second.details.headers.flat()).toEqual(["pin", MASK, "self", "[Circular]"]);
});

test("passwords that were filled or typed are masked, though their page has gone", async () => {
  const { url } = await serveSite({
    "/": `<input type=password id=a><input type=password id=b>`,
    "/next": "<h1>Next</h1>",
  });
  const body = `${OPEN};
    await page.fill("#a", "first-word");
    await page.locator("#b").pressSequentially("keyed-word");
    ctx.log("first-word keyed-word keyed");
    await page.goto(input.url + "/next");
    await page.evaluate(() => console.error("x".repeat(3990) + " first-word"));
    throw new Error("first-word keyed-word keyed")`;
  const { results, stderr } = await runJson(project({ "src/a.ts": IMPORT + runnerSource("a", body) }), ["--url", url]);
  const text = `${MASK} ${MASK} keyed`;
  expect(results).toMatchObject([{ errorMessage: text, evidence: { screenshot: JPEG } }]);
  expect(results[0].evidence.consoleErrors).toContainEqual(expect.stringMatching(/x \*+…$/));
  expect(stderr).toContain(`"message":"${text}"`);
});

test.each([
  ["only in its field", "", JPEG],
  ["as text", "document.body.append(a.value)", undefined],
  ["in a revealed field", "a.type = 'text'", undefined],
  ["in a shadow root", "b.attachShadow({ mode: 'open' }).append(a.value)", undefined],
  ["in a frame", "frames[0].document.body.append(a.value)", undefined],
])("the picture of a page that has a password %s", async (_, script, screenshot) => {
  const { url } = await serveSite({ "/": `<input type=password id=a><p id=b></p><iframe srcdoc="Hi"></iframe>` });
  async function shows(ctx) {
    const { page } = await withPlaywright(ctx, url, { waitUntil: "load" });
    await page.fill("#a", SECRET);
    await page.evaluate(`${script}; console.error(a.value)`);
    return { status: "fail" };
  }
  const [{ evidence }] = (await runRunners({ runners: [shows] })).results;
  expect([evidence.screenshot, evidence.consoleErrors]).toEqual([screenshot, expect.arrayContaining([MASK])]);
});

test("a runner that times out keeps its evidence, masked, in a worker and in this process", async () => {
  const { url } = await serveSite({ "/": `${TROUBLED}<input type=password oninput="console.error(value)">` });
  const body = `${OPEN}; await page.fill("input", "typed-word"); await new Promise(() => {})`;
  async function stuck(ctx) {
    const { page } = await withPlaywright(ctx, url, { waitUntil: "load" });
    await page.fill("input", "typed-word").then(hang);
  }
  const runs = await Promise.all([
    runJson(project({ "src/a.ts": IMPORT + runnerSource("stuck", body) }), ["--url", url, "--timeout", "10000"]),
    runRunners({ runners: [stuck], timeout: 10_000 }),
  ]);
  for (const { results } of runs) {
    expect(results).toMatchObject([{ errorMessage: 'Runner "stuck" exceeded timeout of 10000ms', evidence: TROUBLE }]);
    expect(results[0].evidence.consoleErrors).toContain(MASK);
  }
});

test("a failed fetch names its cause and line, here and through an orchestrator", async () => {
  const cwd = project({ "src/a.ts": `type Gone = {\n};\n${runnerSource("up", "await fetch(input.url)")}` });
  const [args, env] = [["run", "--no-exit", "--url", await closedAddress()], { RUNNERS_TOKEN: "sesame" }];
  const remote = await printedUrl(startCli(cwd, ["serve", "--port", "0", "--store", ":memory:"], env));
  for (const flags of [[], ["--remote", remote]]) {
    const { code, stdout } = await cli(cwd, [...args, ...flags], env);
    expect([code, stdout]).toEqual([0, expect.stringMatching(/fetch failed: connect ECONNREFUSED.*src\/a\.ts:3/s)]);
  }
  const unreachable = await cli(cwd, [...args, "--remote", await closedAddress()], env);
  expect(unreachable).toMatchObject({ code: 2, stderr: expect.stringMatching(/unreachable.*refused/i) });
});
