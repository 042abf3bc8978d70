import { expect, test } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { go } from "../support/markup.ts";
import { chromeProcesses } from "../support/processes.ts";
import { CONTINUE } from "../support/recording.ts";
import { startSuite, verdicts } from "../support/replaying.ts";
import { meetingPoint, serveSite } from "../support/site.ts";
import { button, click, evaluate, IDLE, report, step } from "../support/steps.ts";

test("a folder's tests each run once, in a fresh context", async () => {
  const site = await serveSite({ "/": "" });
  const steps = [
    report("[document.cookie, localStorage.mark]"),
    evaluate("document.cookie = localStorage.mark = 'a=1'"),
  ];
  const files = {
    "all/a.md": steps,
    "all/deep/b.md": steps,
    "c.md": steps,
    "all/README.md": "# Notes",
    "all/node_modules/d.md": steps,
  };
  const args = ["--test-file=all", "--test-file=c.md", "--test-file=./all/a.md", "--workers=1"];

  const { code, messages, last } = await startSuite(site, files, args).finish();

  expect(verdicts(messages)).toEqual({ "all/a.md": "passed", "all/deep/b.md": "passed", "c.md": "passed" });
  expect([code, last]).toEqual([0, { type: "suite_complete", passed: 3, failed: 0, healed: 0 }]);
  expect(site.seen).toEqual([",", ",", ","]);
});

test("a hung tab and a crashed one stop no other test", async () => {
  const TMPDIR = tempFolder();
  const renderers = () =>
    chromeProcesses(TMPDIR).flatMap(({ pid, commandLine }) => (commandLine.includes("--type=renderer") ? pid : []));
  let earlier = [];
  const site = await serveSite({
    "/": go(),
    "/started": meetingPoint(2),
    "/ended": meetingPoint(2),
    "/note": (_request, response) => {
      earlier = renderers();
      response.end();
    },
    // Only the crashing test has opened a page since the note.
    "/crash": () => {
      for (const pid of renderers()) if (!earlier.includes(pid)) process.kill(pid, "SIGKILL");
    },
  });
  const call = (path) => evaluate(`fetch("${path}").then(() => {})`, { timeout_ms: 20_000 });
  const files = {
    "1-beside.md": [call("/started"), call("/ended"), click(button("Go"))],
    "2-hang.md": [
      call("/started"),
      call("/note"),
      evaluate("new Promise(() => setTimeout(() => { for (;;); }))", { timeout_ms: 1000 }),
    ],
    "3-crash.md": [call("/crash"), ...IDLE],
    "4-after.md": [call("/ended"), click(button("Go"))],
  };

  const { code, messages, last } = await startSuite(site, files, ["--test-file=.", "--workers=2"], { TMPDIR }).finish();

  expect(verdicts(messages), JSON.stringify(messages.map(({ blocks }) => blocks?.[0].error))).toEqual({
    "./1-beside.md": "passed",
    "./2-hang.md": "timeout",
    "./3-crash.md": "browser_error",
    "./4-after.md": "passed",
  });
  expect([code, last.passed, last.failed, site.seen]).toEqual([1, 2, 2, ["go", "go"]]);
});

test("a Chrome that dies fails the test that it was running, and is replaced for the rest", async () => {
  const TMPDIR = tempFolder();
  const kill = () => {
    for (const { pid } of chromeProcesses(TMPDIR)) process.kill(pid, "SIGKILL");
  };
  const site = await serveSite({ "/": go(), "/kill": kill });
  const files = { "a.md": [evaluate("fetch('/kill')")], "b.md": [click(button("Go"))], "c.md": [click(button("Go"))] };
  const { messages } = await startSuite(site, files, ["--test-file=.", "--workers=1"], { TMPDIR }).finish();
  expect(verdicts(messages)).toEqual({ "./a.md": "browser_error", "./b.md": "passed", "./c.md": "passed" });
  expect(chromeProcesses(TMPDIR)).toEqual([]);
});

test("every envelope names its file, and an abort ends that test alone", async () => {
  const files = { "a.md": [{ action: "Look" }], "b.md": [step("see", { question: "What?" }), { action: "Look" }] };
  const runner = startSuite(await serveSite({ "/": "" }), files, [
    "--test-file=a.md",
    "--test-file=b.md",
    "--workers=1",
  ]);
  const { code, messages } = await runner.finish(
    { op: "abort" },
    { type: "see_response", answer: "Nothing" },
    CONTINUE,
  );
  expect(code).toBe(1);
  expect(messages).toMatchObject([
    { type: "agentic_pause", file: "a.md" },
    { type: "agentic_aborted", file: "a.md" },
    { type: "replay_complete", file: "a.md", status: "failed" },
    { type: "see_request", file: "b.md" },
    { type: "agentic_pause", file: "b.md" },
    { type: "replay_complete", file: "b.md", status: "passed" },
    { type: "suite_complete", passed: 1, failed: 1 },
  ]);
});

test.each([
  ["one bad file", { "all/a.md": IDLE, "all/b.md": [click()] }, /b\.md/],
  ["a folder with no test", { "all/README.md": "# Notes" }, /no test/],
])("%s refuses the suite before Chrome starts", async (_fault, files, detail) => {
  const runner = startSuite(await serveSite({}), files, ["--test-file=all"], { CHROME_PATH: "/nonexistent/chrome" });
  const { code, messages } = await runner.finish();
  const error = { class: "invalid_test_file", detail: expect.stringMatching(detail) };
  expect([code, messages]).toEqual([1, [{ type: "runner_error", error }]]);
});
