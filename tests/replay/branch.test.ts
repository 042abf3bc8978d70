import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { field, go } from "../support/markup.ts";
import { CONTINUE, startRecording, verdict } from "../support/recording.ts";
import { replayCase } from "../support/replaying.ts";
import { runRunner } from "../support/runner.ts";
import { button, click, command, css, evaluate, fill, label, report, step, visible } from "../support/steps.ts";

const shown = (locator) => ({ kind: "visible", locator, timeout_ms: 300 });
const branch = (condition, ...arms) =>
  step("branch", { condition, ...Object.fromEntries(arms.map((arm, index) => [["then", "else"][index], arm])) });

test("a branch takes the arm that its condition picks, live and again in replay", async () => {
  const password = field("Password", "type=password");
  const { site, runner, file } = await startRecording(`${go()}${password}<p>One<p>Two`);
  const ask = (...parts) => runner.ask(command(branch(...parts)));

  const taken = await ask(shown(button("Go")), [click(button("Go"))], [fill(label("Password"), "sesame-else")]);
  expect(taken.evidence.result).toMatchObject({ branch: "then", actions: [{ primitive: "click", status: "passed" }] });
  const nested = branch({ kind: "js", js: "true" }, [fill(label("Password"), "sesame")]);
  expect((await ask(shown(button("Absent")), [report("'wrong'")], [nested])).evidence.result.branch).toBe("else");
  expect((await ask(shown(button("Absent")), [report("'wrong'")])).evidence.result).toEqual({
    branch: "else",
    actions: [],
  });

  expect(verdict(await ask(shown(button("Go")), [evaluate("'nf: no'"), report("'wrong'")]))).toBe("check_failed");
  expect(verdict(await ask({ ...shown(css("p")), timeout_ms: 100 }, [], [report("'wrong'")]))).toBe(
    "element_ambiguous",
  );
  expect(verdict(await ask(shown(button("Go")), [report("'wrong'")], [click()]))).toBe("invalid_command");

  await runner.ask(command(visible(label("Password"))));
  expect((await runner.finish(CONTINUE)).last.action_count).toBe(4);
  expect(site.seen.splice(0)).toEqual(["go", "Password=sesame"]);
  expect.soft(readFileSync(file, "utf8")).not.toContain("sesame");

  site.pages["/"] = password;
  const { code } = await runRunner(["run", "--test-file", file, "--headless"]);
  expect([code, site.seen]).toEqual([0, ["Password=sesame-else", "Password=sesame"]]);
});

replayCase("a frozen page fails a branch, and does not select else", {
  steps: [
    evaluate("void setTimeout(() => { for (;;); }, 300)"),
    branch({ ...shown(button("Absent")), timeout_ms: 1000 }, [], []),
  ],
  fails: "timeout",
  evidence: [{}, expect.not.objectContaining({ result: expect.anything() })],
});

test("a password in a condition is named however it is spelt, and a field that was seen to be plain is not", async () => {
  const password = 'sesame-"quoted"';
  const { site, runner, file } = await startRecording(field("Password", "type=password") + field("Password hint"));
  const isTyped = { kind: "js", js: `document.querySelector("input").value === ${JSON.stringify(password)}` };
  const steps = [
    fill(label("Password", { exact: true }), password),
    branch(isTyped, [fill(label("Password hint"), "a seed")]),
  ];
  await runner.finish(...steps.map(command), CONTINUE);
  expect(readFileSync(file, "utf8")).not.toContain("sesame");
  expect(readFileSync(file, "utf8")).toContain('"a seed"');

  site.seen.length = 0;
  const { code } = await runRunner(["run", "--test-file", file, "--headless"]);
  expect([code, site.seen]).toEqual([0, [`Password=${password}`, "Password hint=a seed"]]);
});
