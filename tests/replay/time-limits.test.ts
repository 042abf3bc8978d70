// Which limit applies is told by outcome: the button arrives after the 2 s of a live action, well before the full time.
import { expect, test } from "vitest";
import { go } from "../support/markup.ts";
import { savedActions, startRecording, verdict } from "../support/recording.ts";
import { replayCase, replaySteps } from "../support/replaying.ts";
import { serveSite } from "../support/site.ts";
import { briefly, button, click, command, evaluate, until, visible } from "../support/steps.ts";

const html = `<div id=slot></div><template id=soon>${go()}</template>`;
const addButtonAfter = (milliseconds) => evaluate(`void setTimeout(() => slot.append(soon.content), ${milliseconds})`);

test("a live action gives up early on a locator that matches nothing", async () => {
  const { runner } = await startRecording(html);
  const { results } = await runner.finish(command(addButtonAfter(10_000)), command(click(button("Go"))));
  expect(results.map(verdict)).toEqual(["passed", "element_not_found"]);
});

test("a live action waits for its timeout_ms, which is saved with it", async () => {
  const { site, runner, file } = await startRecording(html);
  await runner.finish(command(addButtonAfter(2400)), command(click(button("Go"), { timeout_ms: 20_000 })));
  expect(site.seen).toEqual(["go"]);
  const { args, opts } = savedActions(file)[1];
  expect(opts?.timeout_ms ?? args.timeout_ms).toBe(20_000);
});

test("a live wait gets the full time", async () => {
  const { runner } = await startRecording(html);
  const { results } = await runner.finish(command(addButtonAfter(2400)), command(visible(button("Go"))));
  expect(results.map(verdict)).toEqual(["passed", "passed"]);
});

test("a live action on an element that is present gets the full time", async () => {
  const { site, runner } = await startRecording(go("id=target disabled"));
  await runner.finish(
    command(evaluate("void setTimeout(() => target.disabled = false, 2400)")),
    command(click(button("Go"))),
  );
  expect(site.seen).toEqual(["go"]);
});

replayCase("a saved action gets the full time", {
  html,
  steps: [addButtonAfter(2400), click(button("Go"))],
  seen: ["go"],
});

replayCase("opts.timeout_ms limits a saved action", {
  html,
  steps: [addButtonAfter(10_000), { ...click(button("Go")), opts: briefly }],
  fails: "element_not_found",
});

replayCase("--timeout-ms limits every action", {
  html,
  args: ["--timeout-ms=2000"],
  steps: [addButtonAfter(10_000), click(button("Go"))],
  fails: "element_not_found",
});

test("a pattern that backtracks without end keeps to its time limit", async () => {
  const path = `/orders/${"a".repeat(60)}`;
  const site = await serveSite({ [path]: "" });
  const wait = until("url", { url: "^(?!.*login).*/orders/([\\w-]+/?)+$", timeout_ms: 300 });
  const { last } = await replaySteps(`${site.url}${path}?x`, [wait]);
  expect(last.blocks[0].error.class).toBe("timeout");
});
