import { expect, test } from "vitest";
import { startRecording, verdict } from "../support/recording.ts";
import { replayCase } from "../support/replaying.ts";
import { briefly, button, click, command, evaluate, report, until } from "../support/steps.ts";

const VALUES = [
  ["1 + 1", 2],
  ["false", false],
  ["''", ""],
  ["undefined", null],
  ["NaN", null],
  ["'info: nf: inside'", "info: nf: inside"],
  ["({ list: [1, null, 'é'], gone: undefined })", { list: [1, null, "é"] }],
  ["new Date(0)", "1970-01-01T00:00:00.000Z"],
  ["new Promise((resolve) => setTimeout(resolve, 50, 'late'))", "late"],
  ["pageConstant // a trailing comment", 7],
];

replayCase("returns JSON from the page's own scope", {
  html: "<script>const pageConstant = 7</script>",
  steps: VALUES.map(([js]) => evaluate(js)),
  evidence: VALUES.map(([, result]) => ({ result })),
});

replayCase("a string that starts with nf: fails, as the detail", {
  steps: [evaluate("Promise.resolve('nf: the cart is empty')"), report("'went on'")],
  fails: "check_failed",
  detail: /^nf: the cart is empty$/,
});

replayCase("works under a strict content security policy", {
  html: `<button id=target>Go</button><script>
    target.onclick = () => saw("go");
    const policy = { httpEquiv: "Content-Security-Policy", content: "script-src 'none'" };
    document.head.append(Object.assign(document.createElement("meta"), policy));
    </script>`,
  steps: [click(button("Go")), until("custom", { js: "1 + 1" }), report("1 + 1")],
  seen: ["go", "2"],
});

test("a script that throws, rejects, does not parse or never ends fails alone", async () => {
  const { runner } = await startRecording("");
  const scripts = ["missingName", "Promise.reject(new Error('no stock'))", "1 +"];
  const { results } = await runner.finish(
    ...scripts.map((js) => command(evaluate(js))),
    command(evaluate("new Promise(() => {})", briefly)),
    command(evaluate("1")),
  );
  expect(results.map(verdict)).toEqual(["evaluate_failed", "evaluate_failed", "evaluate_failed", "timeout", "passed"]);
  expect(results[0].error.detail).toContain("missingName");
  expect(results[1].error.detail).toContain("no stock");
});

test("large and ill-formed strings come back", async () => {
  const { runner } = await startRecording("");
  expect((await runner.ask(command(evaluate("'x'.repeat(3e6)")))).evidence.result).toHaveLength(3e6);
  expect((await runner.ask(command(evaluate("'a' + '👩'[0]")))).evidence.result).toMatch(/^a.$/);
});

replayCase("a page stuck in a loop is a timeout", {
  steps: [evaluate("(() => { for (;;); })()", briefly)],
  fails: "timeout",
});
