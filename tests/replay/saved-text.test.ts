import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { field, go } from "../support/markup.ts";
import { CONTINUE, startRecording } from "../support/recording.ts";
import { runRunner } from "../support/runner.ts";
import { button, click, command, fill, label, report } from "../support/steps.ts";

const header = (change) => (file) =>
  file.replace(/(?<=^---\n).*?(?=\n---)/s, (lines) => change(lines.split("\n")).join("\n"));
const reflow = (indent) => (file) =>
  file.replace(/(?<=```json\n).*?(?=\n```)/gs, (json) => JSON.stringify(JSON.parse(json), null, indent));
const quoted = (mark) => header((lines) => lines.map((line) => line.replace(/: (.*)/, `: ${mark}$1${mark}`)));
const WAYS = {
  unchanged: (file) => file,
  crlf: (file) => file.replaceAll("\n", "\r\n"),
  "lone-cr": (file) => file.replaceAll("\n", "\r"),
  bom: (file) => `\ufeff${file}`,
  "trailing-spaces": (file) => file.replaceAll("\n", " \t\n"),
  "no-final-newline": (file) => file.trimEnd(),
  "one-line-json": reflow(0),
  "tabbed-json": reflow("\t"),
  "double-quoted": quoted('"'),
  "single-quoted": quoted("'"),
  reordered: header((lines) => lines.toReversed()),
};

test("a recording replays the same however its text was saved", async () => {
  const { site, runner, file } = await startRecording(field("Title") + go(), { args: ["--viewport=500x400"] });
  const steps = [fill(label("Title"), "Thé  ``` "), click(button("Go")), report("innerWidth")];
  await runner.finish(...steps.map(command), CONTINUE);
  const [text, recorded] = [readFileSync(file, "utf8"), site.seen.splice(0)];
  const files = Object.entries(WAYS).map(([name, change]) => [`${name}.md`, change(text)]);
  expect(new Set(files.map(([, content]) => content)).size).toBe(files.length);

  const folder = tempFolder(Object.fromEntries(files));
  const { messages, last } = await runRunner(["run", "--test-file", folder, "--workers=1", "--headless"]);

  expect(last).toEqual({ type: "suite_complete", passed: files.length, failed: 0, healed: 0 });
  expect(messages.slice(0, -1).map(({ name }) => name)).toEqual(files.map(() => "flow"));
  expect(site.seen).toEqual(files.flatMap(() => recorded));
});
