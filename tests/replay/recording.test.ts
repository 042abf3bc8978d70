import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { field, go } from "../support/markup.ts";
import { CONTINUE, savedActions, savedBlocks, startRecording } from "../support/recording.ts";
import { runRunner } from "../support/runner.ts";
import { closedAddress, respond, serveSite } from "../support/site.ts";
import { block, button, click, command, fill, label } from "../support/steps.ts";

const recordArgs = (url, instruction, ...more) => ["record", url, "--instruction", instruction, "--headless", ...more];

describe("the opening pause", () => {
  test("describes the loaded page", async () => {
    const { site, pause } = await startRecording(
      `<img src="/picture?delay=200"><script>onload = () => saw("load")</script>`,
    );
    expect(pause).toEqual({
      type: "agentic_pause",
      test_case_id: null,
      execution_id: null,
      block_index: 0,
      session_name: expect.any(String),
      brief: "Try the page",
      expected_outcome: expect.toBeOneOf([null, expect.any(String)]),
      page_url: `${site.url}/`,
      profile: null,
      requested_url: `${site.url}/`,
      redirected: false,
      page_errors: [],
    });
    expect(site.seen).toEqual(["load"]);
  });

  test("tells of a redirect and of page errors", async () => {
    const pages = { "/sign-in": "<script>throw new Error('broken widget')</script>" };
    const { site, pause } = await startRecording(respond(302, { location: "/sign-in" }), { pages });
    expect(pause).toMatchObject({ requested_url: `${site.url}/`, page_url: `${site.url}/sign-in`, redirected: true });
    expect(JSON.stringify(pause.page_errors)).toContain("broken widget");
  });

  test("counts a trailing slash as no redirect", async () => {
    const pages = { "/app": respond(301, { location: "/app/" }), "/app/": "App" };
    const { site, pause } = await startRecording("", { path: "/app", pages });
    expect(pause).toMatchObject({ page_url: `${site.url}/app/`, redirected: false });
  });

  test("is a runner_error when the page cannot be fetched", async () => {
    const cwd = tempFolder();
    const { code, messages } = await runRunner(recordArgs(await closedAddress(), "Try", "--out", "flow.md"), { cwd });
    expect([code, messages]).toMatchObject([1, [{ type: "runner_error", error: { class: "navigation_failed" } }]]);
    expect(readdirSync(cwd)).toEqual([]);
  });
});

describe("the end of a recording", () => {
  test("continue saves the actions that passed, and the file replays", async () => {
    const { site, runner, file } = await startRecording(field("Title") + go());
    const { code, last, stderr } = await runner.finish(
      command(fill(label("Title"), "Milk ``` {{braces}}")),
      { op: "snapshot" },
      { op: "url" },
      command(click(button("Absent"), { timeout_ms: 100 })),
      command(click(button("Go"))),
      CONTINUE,
    );

    expect(code).toBe(0);
    expect(last).toEqual({
      type: "record_complete",
      path: file,
      name: "flow",
      action_count: 2,
      failed_count: 1,
      ended_by: "continue",
      secrets: [],
    });
    expect(stderr).toMatch(/fail/i);
    expect(savedBlocks(file)).toMatchObject([block([{ primitive: "fill" }, { primitive: "click" }])]);
    const header = readFileSync(file, "utf8").split("---\n")[1];
    for (const line of [
      /^name: flow$/m,
      /^created_at: "?\d{4}-/m,
      /^record_source: agentic_pause$/m,
      /^instruction: "?Try the page/m,
    ]) {
      expect(header).toMatch(line);
    }

    const recorded = site.seen.splice(0);
    expect((await runRunner(["run", "--test-file", file, "--headless"])).code).toBe(0);
    expect(site.seen).toEqual(recorded);
  });

  test("continue ends the process while input is still open", async () => {
    const { runner, file } = await startRecording("");
    runner.write(CONTINUE);
    expect((await runner.exited).last).toMatchObject({ type: "record_complete", action_count: 0 });
    expect(savedActions(file)).toEqual([]);
  });

  test("end of input saves too", async () => {
    const { runner, file } = await startRecording(go());
    const { code, last } = await runner.finish(command(click(button("Go"))));
    expect([code, last]).toMatchObject([0, { ended_by: "eof", action_count: 1 }]);
    expect(savedActions(file)).toHaveLength(1);
  });

  test("abort discards everything", async () => {
    const { runner, cwd } = await startRecording(field("Password", "type=password"));
    const { code, last } = await runner.finish(command(fill(label("Password"), "open-sesame")), {
      op: "abort",
      reason: "wrong page",
    });
    expect([code, last]).toEqual([1, { type: "agentic_aborted", reason: "wrong page", block_index: 0 }]);
    expect(readdirSync(cwd)).toEqual([]);
  });
});

describe("the output file", () => {
  test("is never replaced, which is checked before the page opens", async () => {
    const site = await serveSite({ "/": "" });
    const cwd = tempFolder({ "flow.md": "mine" });
    const { code, messages } = await runRunner(recordArgs(site.url, "Try", "--out", "flow.md"), { cwd });
    expect([code, messages]).toMatchObject([1, [{ type: "runner_error", error: { class: "output_exists" } }]]);
    expect(readFileSync(join(cwd, "flow.md"), "utf8")).toBe("mine");
    expect(site.requests).toEqual([]);
  });

  test("gets a numbered name if its own was taken meanwhile", async () => {
    const { runner, file } = await startRecording(go());
    writeFileSync(file, "mine");
    const { code, last } = await runner.finish(command(click(button("Go"))), CONTINUE);
    expect([code, dirname(last.path)]).toEqual([0, dirname(file)]);
    expect(last.path).toMatch(/flow\D?\d+\.md$/);
    expect(savedActions(last.path)).toHaveLength(1);
    expect(readFileSync(file, "utf8")).toBe("mine");
  });

  test.each([
    ["a slug of the instruction", ["  Sign in, then: BUY 2!  "], "sign-in-then-buy-2", "tests/sign-in-then-buy-2.md"],
    ["at most 60 characters of it", ["x".repeat(80)], "x".repeat(60), `tests/${"x".repeat(60)}.md`],
    ["`recording` when nothing is left", ["?!"], "recording", "tests/recording.md"],
    ["the stem of --out", ["Try", "--out=deep/er/pay.md"], "pay", "deep/er/pay.md"],
    ["--name", ["Try", "--name", "chosen"], "chosen", "tests/chosen.md"],
    ["--name before --out", ["Try", "--name", "chosen", "--out", "pay.md"], "chosen", "pay.md"],
  ])("is named by %s", async (_rule, args, name, path) => {
    const site = await serveSite({ "/": "" });
    const cwd = tempFolder();
    const { last } = await runRunner(recordArgs(site.url, ...args), { cwd });
    expect(last).toMatchObject({ name, path: join(cwd, path) });
    expect(existsSync(last.path)).toBe(true);
  });

  test("keeps an awkward instruction from breaking the header", async () => {
    const site = await serveSite({ "/": "" });
    const instruction = 'Say "hi": now\n---\nbase_url: nowhere\n## Blocks\n```json\n[';
    const { last } = await runRunner(recordArgs(site.url, instruction, "--out", "flow.md"), {
      input: [{ op: "evaluate", js: "1" }],
    });
    expect(readFileSync(last.path, "utf8")).toContain(`\ninstruction: ${JSON.stringify(instruction)}\n`);
    expect((await runRunner(["run", "--test-file", last.path, "--headless"])).last.status).toBe("passed");
  });
});
