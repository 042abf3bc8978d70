import { expect, test } from "vitest";
import { verdict } from "../support/recording.ts";
import { startReplay } from "../support/replaying.ts";
import { meetingPoint, serveSite } from "../support/site.ts";
import { block, command, evaluate, report, step, testFile } from "../support/steps.ts";

const parallel = (browser_window, actions, more) => block(actions, { run_type: "parallel", browser_window, ...more });
const meet = evaluate("fetch('/meet').then(() => {})", { timeout_ms: 10_000 });
const failing = evaluate("'nf: wrong'");

async function startBlocks(blocks) {
  const site = await serveSite({ "/": "", "/meet": meetingPoint(2) });
  return { site, runner: startReplay(testFile(site.url, blocks)) };
}

test("parallel blocks run together, keep their order in a window, and end before the next serial one", async () => {
  const { site, runner } = await startBlocks([
    parallel(1, [meet, evaluate("document.cookie = 'a=1'"), report("'one'")]),
    parallel(2, [meet, evaluate("fetch('/?delay=200').then(() => {})"), report("'two ' + document.cookie")]),
    parallel(1, [report("'three ' + document.cookie")]),
    block([report("'last ' + '{{base_url}}'")]),
  ]);
  const { code, last } = await runner.finish();
  expect([code, last.blocks.map((entry) => entry.block)]).toEqual([0, [0, 1, 2, 3]]);
  expect(site.seen.filter((line) => line !== "two ")).toEqual(["one", "three a=1", `last ${site.url}`]);
  expect(site.seen.slice(0, 3)).toContain("two ");
});

test("a failure lets its running neighbour finish, and skips what follows only if it is critical", async () => {
  const { site, runner } = await startBlocks([
    parallel(1, [failing], { critical: false }),
    parallel(1, [meet, failing]),
    parallel(2, [meet, evaluate("fetch('/?delay=200').then(() => {})"), report("'neighbour'")]),
    parallel(1, [report("'same window'")]),
    block([report("'later'")]),
  ]);
  const { code, last } = await runner.finish();
  expect([code, site.seen]).toEqual([1, ["neighbour"]]);
  expect(last.blocks.map(verdict)).toEqual(["check_failed", "check_failed", "passed", "skipped", "skipped"]);
});

test("one pause or question is open at a time, and commands reach the window that paused", async () => {
  const name = (text) => evaluate(`window.mark = "${text}"`);
  const { runner } = await startBlocks([
    parallel(1, [name("one"), meet, { action: "one" }]),
    parallel(2, [name("two"), meet, { action: "two" }, step("see", { question: "Done?" })]),
  ]);
  for (let turn = 0; turn < 3; turn++) {
    const { type, brief } = await runner.next();
    if (type === "see_request") {
      runner.write({ type: "see_response", answer: "Yes" });
    } else {
      expect(await runner.ask(command(evaluate("mark")))).toMatchObject({ evidence: { result: brief } });
      runner.write({ op: "continue" });
    }
  }
  expect((await runner.next()).status).toBe("passed");
});

test("a profile placeholder is refused in a local run", async () => {
  const { site, runner } = await startBlocks([block([report("'{{profile.email}}'")])]);
  const error = { class: "invalid_test_file", detail: expect.stringContaining("{{profile.email}}") };
  expect([(await runner.finish()).last.error, site.requests]).toEqual([error, []]);
});
