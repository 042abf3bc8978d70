import { expect, test } from "vitest";
import { field, go } from "../support/markup.ts";
import { CONTINUE, ISO_TIME, savedActions, startRecording, verdict } from "../support/recording.ts";
import { runRunner } from "../support/runner.ts";
import { serveSite } from "../support/site.ts";
import {
  button,
  click,
  command,
  css,
  evaluate,
  fill,
  label,
  press,
  report,
  tick,
  until,
  visible,
} from "../support/steps.ts";

const MIB = 1024 * 1024;
const URL_OP = { op: "url" };
const refused = { primitive: "unknown", status: "failed", error: { class: "invalid_command" } };

test("a script piped in ahead of time gets one result a command, in order", async () => {
  const site = await serveSite({ "/": "" });
  const numbers = Array.from({ length: 200 }, (_, index) => index);
  const input = [
    ...numbers.map((number) => command(evaluate(String(number)))),
    CONTINUE,
    command(report("'too late'")),
  ];

  const { code, messages, results } = await runRunner(["record", site.url, "--instruction", "Count", "--headless"], {
    input,
  });

  expect(code).toBe(0);
  expect(results.map((result) => result.evidence.result)).toEqual(numbers);
  expect(messages.flatMap((message) => message.type ?? [])).toEqual(["agentic_pause", "record_complete"]);
  expect(site.seen).toEqual([]);
});

test("a result has the published fields", async () => {
  const { runner } = await startRecording("");
  const times = { started_at: ISO_TIME, completed_at: ISO_TIME };
  expect(await runner.ask(command(evaluate("6 * 7")))).toEqual({
    primitive: "evaluate",
    status: "passed",
    ...times,
    evidence: { result: 42 },
  });
  expect(await runner.ask(command(evaluate("'nf: no'")))).toMatchObject({
    primitive: "evaluate",
    status: "failed",
    ...times,
    error: { class: "check_failed", detail: "nf: no" },
  });
});

test("arguments may sit beside op or under args, and are saved flat", async () => {
  const { site, runner, file } = await startRecording(go());
  const steps = [click(css("button")), visible(css("button"))];
  const { results } = await runner.finish(
    ...steps.flatMap(({ primitive: op, args }) => [
      { op, ...args },
      { op, args },
    ]),
  );

  expect(results.map(verdict)).toEqual(["passed", "passed", "passed", "passed"]);
  expect(site.seen).toEqual(["go", "go"]);
  expect(savedActions(file)).toMatchObject(JSON.parse(JSON.stringify(steps.flatMap((saved) => [saved, saved]))));
});

test("blank lines are skipped; CRLF, split writes and a last line with no ending are read", async () => {
  const { runner } = await startRecording("");
  const line = Buffer.from(`{"op":"evaluate","js":"'名'"}\r\n`);
  const insideCharacter = line.indexOf("名") + 1;
  // The first result shows that the runner has read up to the cut.
  await runner.ask(
    Buffer.concat([Buffer.from(`\n  \r\n{"op":"evaluate","js":"1"}\n`), line.subarray(0, insideCharacter)]),
  );
  const { results } = await runner.finish(line.subarray(insideCharacter), `{"op":"evaluate","js":"3"}`);
  expect(results.map((result) => result.evidence.result)).toEqual([1, "名", 3]);
});

test("a malformed line is refused and the recording goes on", async () => {
  const { runner } = await startRecording("");
  for (const line of [
    "not json\n",
    '{"op":"url"\n',
    "[]\n",
    "7\n",
    "null\n",
    "{}\n",
    '{"op":7}\n',
    Buffer.from([0xff, 0xfe, 0x0a]),
  ]) {
    expect(await runner.ask(line), String(line)).toMatchObject(refused);
  }
  expect(verdict(await runner.ask(URL_OP))).toBe("passed");
});

test("an unknown op and bad arguments fail without touching the page", async () => {
  const { site, runner } = await startRecording(go() + field("Name"));
  expect(verdict(await runner.ask({ op: "teleport" }))).toBe("primitive_not_implemented");

  const invalid = [
    click(),
    click("button"),
    click({ by: "xpath", value: "//button" }),
    click(css("button[")),
    click(button("Go"), { timeout_ms: -1 }),
    click(button("Go"), { button: "fourth" }),
    fill(label("Name")),
    tick(label("Name"), "yes"),
    press("NoSuchKey"),
    until("visible"),
    until("sunrise"),
    until("url", { url: { regex: "(" } }),
    evaluate(),
  ];
  for (const bad of invalid)
    expect.soft(verdict(await runner.ask(command(bad))), JSON.stringify(bad)).toBe("invalid_command");

  const { last } = await runner.finish(CONTINUE);
  expect(last).toMatchObject({ type: "record_complete", action_count: 0 });
  expect(site.seen).toEqual([]);
});

test("a line of 16 MiB is read, and a longer one refused", async () => {
  const { runner } = await startRecording("");
  const lineOf = (bytes) => `${JSON.stringify(URL_OP).padEnd(bytes)}\n`;
  const { results } = await runner.finish(lineOf(16 * MIB), lineOf(16 * MIB + 1), URL_OP);
  expect(results).toMatchObject([{ status: "passed" }, refused, { status: "passed" }]);
  expect(results[1].error.detail).toContain("16 MiB");
});

test("JSON nested deeper than 128 is refused", async () => {
  const { runner } = await startRecording("");
  const nested = (depth) => `{"op":"url","note":${"[".repeat(depth - 1)}${"]".repeat(depth - 1)}}\n`;
  const { results } = await runner.finish(nested(129), nested(100_000), URL_OP);
  expect(results).toMatchObject([refused, refused, { status: "passed" }]);
});
