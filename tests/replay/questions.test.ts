import { expect, test } from "vitest";
import { field, go } from "../support/markup.ts";
import { CONTINUE, savedActions, startRecording, verdict } from "../support/recording.ts";
import { startReplay } from "../support/replaying.ts";
import { serveSite } from "../support/site.ts";
import { block, button, click, command, fill, label, report, step, testFile } from "../support/steps.ts";

const schema = { type: "object", properties: { total: { type: "number" } }, required: ["total"] };
const check = step("check", { assertion: "Go is shown" });
const see = step("see", { question: "What is shown?" });
const extract = step("extract", { schema, hint: "The sum" });
const judgement = { verdict: "pass", reasoning: "It is" };
const passing = { type: "check_response", ...judgement };
const ANSWERED = [
  [check, passing, judgement],
  [see, { op: "see_response", answer: "A button" }, "A button"],
  [extract, { type: "extract_response", data: { total: 3 } }, { total: 3 }],
];
const ABORT = { op: "abort", reason: "cannot tell" };

const requestFor = ({ primitive, args }, site) => ({
  type: `${primitive}_request`,
  ...args,
  request_id: expect.any(String),
  page_url: `${site.url}/`,
  snapshot: expect.stringContaining('button "Go"'),
});

async function startBlocks(blocks, options) {
  const site = await serveSite({ "/": go() + field("Password", "type=password") });
  return { site, runner: startReplay(testFile(site.url, blocks), options) };
}

test("a live question gives its answer as the result, and is recorded only on request", async () => {
  const { site, runner, file } = await startRecording(go());
  for (const [question, answer, result] of ANSWERED) {
    const request = await runner.ask(command(question));
    expect(request).toEqual(requestFor(question, site));
    const answered = await runner.ask({ ...answer, request_id: request.request_id });
    expect([answered.primitive, answered.status, answered.evidence]).toEqual([
      question.primitive,
      "passed",
      { result },
    ]);
  }
  await runner.finish({ ...command(check), record: true }, passing, CONTINUE);
  expect(savedActions(file)).toMatchObject([check]);
});

test("a bad answer fails its question alone, and an abort discards the recording", async () => {
  const { site, runner } = await startRecording(go());
  for (const [question, answer, errorClass, detail = /\S/] of [
    [check, { ...passing, verdict: "fail", reasoning: "It is gone" }, "check_failed", /It is gone/],
    [check, { ...passing, verdict: "maybe" }, "check_protocol_error"],
    [check, { ...passing, request_id: "another" }, "check_protocol_error", /another/],
    [check, { type: "see_response", answer: "Yes" }, "check_protocol_error", /see_response/],
    [check, "not json\n", "check_protocol_error"],
    [see, { type: "see_response", answer: 7 }, "see_protocol_error"],
    [see, command(click(button("Go"))), "see_protocol_error"],
    [extract, { type: "extract_response" }, "extract_protocol_error"],
    [extract, { type: "extract_response", data: { total: "3" } }, "extract_validation_failed", /total/],
  ]) {
    await runner.ask(command(question));
    const { error } = await runner.ask(answer);
    expect.soft(error, JSON.stringify(answer)).toEqual({ class: errorClass, detail: expect.stringMatching(detail) });
  }
  for (const bad of [step("check"), step("extract", { schema: { $ref: `${site.url}/schema.json` } })]) {
    expect(verdict(await runner.ask(command(bad)))).toBe("invalid_command");
  }

  const { code, last } = await runner.finish(command(see), ABORT);
  expect([code, last]).toEqual([1, { type: "agentic_aborted", reason: "cannot tell", block_index: 0 }]);
  expect(site.seen).toEqual([]);
  expect(site.requests).not.toContain("/schema.json");
});

test("saved questions and a pause are answered in turn, and show no secret", async () => {
  const steps = [fill(label("Password"), "{{secret.KEY}}"), step("see", { question: "Is {{secret.KEY}} shown?" })];
  const { site, runner } = await startBlocks(
    [block(ANSWERED.map(([question]) => question)), block(steps), block([], { block_mode: "agentic" })],
    { env: { ST4CK_SECRET_KEY: "sesame" } },
  );
  for (const [question, answer] of ANSWERED) {
    expect(await runner.next()).toEqual(requestFor(question, site));
    runner.write(answer);
  }
  expect((await runner.next()).type).toBe("see_request");
  expect(await runner.ask({ type: "see_response", answer: "It says sesame" })).toMatchObject({
    type: "agentic_pause",
    block_index: 2,
  });
  expect((await runner.ask(command(check))).type).toBe("check_request");
  expect(verdict(await runner.ask(passing))).toBe("passed");
  await runner.ask(command(click(button("Go"))));

  const { code, last, stdout, stderr } = await runner.finish(CONTINUE);
  expect([code, site.seen]).toEqual([0, ["Password=sesame", "go"]]);
  expect(last.blocks[0].actions.map(({ evidence }) => evidence.result)).toEqual(ANSWERED.map((row) => row[2]));
  expect(last.blocks[2].actions.map(({ primitive }) => primitive)).toEqual(["check", "click"]);
  expect(stdout + stderr).not.toContain("sesame");
});

test("a saved question fails on a fail verdict, and when the input ends", async () => {
  const blocks = [check, check, see, extract].map((question) => block([question, report(1)], { critical: false }));
  const { site, runner } = await startBlocks(blocks);
  const refusal = { verdict: "fail", reasoning: "No", actionable_hint: "Sign in" };
  const { code, last } = await runner.finish({ type: "check_response", ...refusal });
  expect([code, site.seen]).toEqual([1, []]);
  expect(last.blocks.map(verdict)).toEqual([
    "check_failed",
    "check_protocol_error",
    "see_protocol_error",
    "extract_protocol_error",
  ]);
  expect(last.blocks[0].actions[0].evidence.result).toEqual(refusal);
});

test("an abort in answer to a saved question stops the run, critical or not", async () => {
  const { site, runner } = await startBlocks([block([see], { critical: false }), block([report(1)])]);
  const { code, messages, last } = await runner.finish(ABORT);
  expect(messages).toMatchObject([
    { type: "see_request" },
    { type: "agentic_aborted", reason: "cannot tell", block_index: 0 },
    { type: "replay_complete" },
  ]);
  expect([code, last.blocks.map(verdict), site.seen]).toEqual([1, ["pause_aborted", "skipped"], []]);
});
