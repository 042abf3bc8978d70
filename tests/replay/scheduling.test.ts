// Which tests of a suite run, in what order, and how often.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { startSuite, verdicts } from "../support/replaying.ts";
import { startRunner } from "../support/runner.ts";
import { serveSite } from "../support/site.ts";
import { block, briefly, IDLE, report, step, testFile, text, visible } from "../support/steps.ts";

const telling = (name, more = 0) => [report(`"${name}"`), ...Array(more).fill(IDLE[0])];

test("the longest tests start first, unless there is one worker", async () => {
  const site = await serveSite({ "/": "" });
  const files = { "a.md": telling("a"), "b.md": telling("b", 40), "c.md": telling("c", 80) };
  await startSuite(site, files, ["--test-file=.", "--workers=1"]).finish();
  expect(site.seen.splice(0)).toEqual(["a", "b", "c"]);
  // The short test has no worker until one of the others has ended.
  const { messages } = await startSuite(site, files, ["--test-file=.", "--workers=2"]).finish();
  expect(messages[0].file).not.toBe("./a.md");
});

test("shards share out every test once, and one with none passes", async () => {
  const site = await serveSite({ "/": "" });
  const files = Object.fromEntries([..."abc"].map((name) => [`${name}.md`, telling(name)]));
  const shard = (which) => startSuite(site, files, ["--test-file=.", `--shard=${which}`]).finish();
  const [first, second, empty, wrong] = await Promise.all(["1/2", "2/2", "4/4", "3/2"].map(shard));
  expect([first, second].map(({ messages }) => Object.keys(verdicts(messages)).sort())).toEqual([
    ["./a.md", "./c.md"],
    ["./b.md"],
  ]);
  expect([empty.code, empty.last.passed, site.seen.length]).toEqual([0, 0, 3]);
  expect([wrong.code, wrong.last.error.detail]).toEqual([1, '--shard must be one of 1/n to n/n, not "3/2"']);
});

test("a retry starts afresh, and a test that passes on one is called flaky", async () => {
  let visits = 0;
  const site = await serveSite({ "/": "", "/second": (_, response) => response.end(++visits > 1 ? "Ready" : "No") });
  const files = {
    "flaky.md": [report(`"{{unique}}"`), step("navigate", { url: "/second" }), visible(text("Ready"), briefly)],
    "lost.md": [visible(text("Never"), briefly)],
  };
  const { code, messages, last } = await startSuite(site, files, [
    "--test-file=.",
    "--retries=2",
    "--workers=1",
  ]).finish();
  expect(messages).toMatchObject([{ status: "passed", attempts: 2 }, { status: "failed", attempts: 3 }, {}]);
  expect([code, last]).toMatchObject([1, { passed: 1, failed: 1, flaky: 1 }]);
  expect(new Set(site.seen).size).toBe(2);
});

test("--watch runs what has changed in the same browser, and outlives a damaged file", async () => {
  const site = await serveSite({ "/": "" });
  const file = (steps) => testFile(site.url, [block(steps)]);
  const cwd = tempFolder({
    "all/a.md": file(telling("a")),
    "all/b.md": file([step("use", { file: "../part.md" })]),
    "part.md": file(telling("part")),
  });
  const args = ["run", "--headless", "--test-file=all", "--workers=1", "--watch"];
  const runner = startRunner(args, { cwd, env: { RUNNER_KIT_LOG: "kit_browser::chrome=debug" } });
  await expect.poll(() => site.seen).toEqual(["a", "part"]);
  for (const [path, name] of [
    ["all/a.md", "edited"],
    ["part.md", "used"],
    ["all/new.md", "new"],
  ]) {
    writeFileSync(join(cwd, path), file(telling(name)));
    await expect.poll(() => site.seen.at(-1)).toBe(name);
  }
  writeFileSync(join(cwd, "all/a.md"), "---\nbase_url: nowhere");
  while ((await runner.next()).type !== "runner_error");
  writeFileSync(join(cwd, "all/a.md"), file(telling("mended")));
  await expect.poll(() => site.seen).toEqual(["a", "part", "edited", "used", "new", "mended"]);
  runner.child.kill("SIGINT");
  const { code, stderr } = await runner.finish();
  expect([code, stderr.match(/starting Chrome/g).length]).toEqual([130, 1]);
});
