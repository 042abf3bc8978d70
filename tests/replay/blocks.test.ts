import { describe, expect, test } from "vitest";
import { go } from "../support/markup.ts";
import { CONTINUE, ISO_TIME, verdict } from "../support/recording.ts";
import { startReplay } from "../support/replaying.ts";
import { closedAddress, serveSite } from "../support/site.ts";
import { block, button, click, command, evaluate, report, testFile, until } from "../support/steps.ts";

const failing = evaluate("'nf: wrong'");
const statuses = (envelope) => envelope.blocks.map((entry) => entry.status);

async function startBlocks(blocks, html = go()) {
  const site = await serveSite({ "/": html });
  return { site, runner: startReplay(testFile(site.url, blocks)) };
}

test("replay_complete is the only line, and needs no input", async () => {
  const { runner } = await startBlocks([block([click(button("Go"))], { block: 1 })]);
  const { code, messages } = await runner.exited;
  expect(code).toBe(0);
  expect(messages).toEqual([
    {
      type: "replay_complete",
      status: "passed",
      name: "example",
      test_case_id: null,
      execution_id: null,
      duration_ms: expect.any(Number),
      healed: 0,
      blocks: [
        {
          block: 0,
          block_type: "frontend",
          block_mode: "scripted",
          status: "passed",
          started_at: ISO_TIME,
          finished_at: ISO_TIME,
          actions: [expect.objectContaining({ primitive: "click", status: "passed" })],
          console_capture: [],
          network_failures: [],
        },
      ],
    },
  ]);
});

test("a failure stops its block, shows the page, and skips later blocks", async () => {
  const { site, runner } = await startBlocks([block([failing, report(1)]), block([report(2)])]);
  const { code, last } = await runner.finish();
  expect([code, last.status, statuses(last), site.seen]).toEqual([1, "failed", ["failed", "skipped"], []]);
  expect(last.blocks[0]).toMatchObject({
    error: { class: "check_failed" },
    actions: [{ evidence: { page_url: `${site.url}/`, snapshot: expect.stringContaining('button "Go"') } }],
  });
});

test("later blocks run after a failure with critical: false, and the run still fails", async () => {
  const { site, runner } = await startBlocks([block([failing], { critical: false }), block([report(2)])]);
  const { code, last } = await runner.finish();
  expect([code, last.status, statuses(last), site.seen]).toEqual([1, "failed", ["failed", "passed"], ["2"]]);
});

test("each browser_window has its own cookies and storage, and keeps its page", async () => {
  const state = report("[document.cookie, localStorage.mark, window.mark]");
  const { site, runner } = await startBlocks([
    block([evaluate("document.cookie = localStorage.mark = window.mark = 'a=1'")]),
    block([state], { browser_window: 2 }),
    block([state]),
  ]);
  await runner.finish();
  expect(site.seen).toEqual([",,", "a=1,a=1,a=1"]);
});

test("the last 50 console lines and the failed requests are kept, and fail nothing", async () => {
  const unreachable = await closedAddress();
  const { runner } = await startBlocks([
    block([evaluate("Array.from({ length: 60 }, (_, i) => console.error('line ' + i))")]),
    block([evaluate(`fetch("${unreachable}gone").catch(() => {})`), until("networkidle")]),
  ]);
  const { last } = await runner.finish();
  expect(last.status).toBe("passed");
  expect(last.blocks[0].console_capture).toHaveLength(50);
  expect(JSON.stringify(last.blocks[0].console_capture.at(-1))).toContain("line 59");
  expect(JSON.stringify(last.blocks[1].network_failures)).toContain(`${unreachable}gone`);
});

test("a backend block is skipped without a server, and the run fails", async () => {
  const query = { component: "backend", method: "sql", params: { query: "select 1" } };
  const { runner } = await startBlocks([block([query], { block_type: "backend" })]);
  const { code, last } = await runner.finish();
  expect([code, last.status, statuses(last)]).toEqual([1, "failed", ["skipped"]]);
});

describe("an agentic block", () => {
  const agentic = block([], { block_mode: "agentic", agentic_brief: "Press Go", expected_outcome: "It went" });
  const blocks = [block([report("'before'")]), agentic, block([report("'after'")])];

  test("pauses, logs the commands sent, and goes on at continue", async () => {
    const { site, runner } = await startBlocks(blocks);
    expect(await runner.next()).toMatchObject({
      type: "agentic_pause",
      block_index: 1,
      brief: "Press Go",
      expected_outcome: "It went",
      page_url: `${site.url}/`,
      profile: null,
    });
    expect(verdict(await runner.ask(command(failing)))).toBe("check_failed");
    expect(verdict(await runner.ask(command(click(button("Go")))))).toBe("passed");

    const { code, last } = await runner.finish(CONTINUE);
    expect([code, site.seen]).toEqual([0, ["before", "go", "after"]]);
    expect(last.blocks[1]).toMatchObject({ block_mode: "agentic", status: "passed" });
    expect(last.blocks[1].actions.map(verdict)).toEqual(["check_failed", "passed"]);
  });

  test.each([
    ["abort", [{ op: "abort", reason: "stuck" }], "stuck"],
    ["end of input", [], expect.any(String)],
  ])("stops the run at %s, critical or not", async (_cause, input, reason) => {
    const { site, runner } = await startBlocks(blocks.with(1, { ...agentic, critical: false }));
    const { code, messages, last } = await runner.finish(...input);
    expect(messages).toMatchObject([
      { type: "agentic_pause" },
      { type: "agentic_aborted", reason, block_index: 1 },
      { type: "replay_complete" },
    ]);
    expect([code, statuses(last), site.seen]).toEqual([1, ["passed", "failed", "skipped"], ["before"]]);
    expect(last.blocks[1].error.class).toBe("pause_aborted");
  });

  test("takes its brief from expected_outcome, or from a prose action", async () => {
    const { site, runner } = await startBlocks([
      { ...agentic, agentic_brief: undefined },
      block([{ action: "Open the menu", expected: "It opens" }, report("'after'")]),
    ]);
    const { code, messages } = await runner.finish(CONTINUE, CONTINUE);
    expect(messages.flatMap((message) => message.brief ?? [])).toEqual(["It went", "Open the menu"]);
    expect([code, site.seen]).toEqual([0, ["after"]]);
  });
});
