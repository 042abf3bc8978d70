// Records a subject's one step with the real command line, replays it on the changed pages and judges each.
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { digest } from "../apps/support/environment.mjs";
import { errorOf, startRunner } from "../apps/support/runner-process.mjs";

/** Failures that say nothing about the choice of an element. */
const MISHAPS = ["browser_error", "navigation_failed", "interrupted"];

export const commandOf = ({ control: { action }, locator }) =>
  action === "fill" ? { op: "fill", locator, value: "typed text" } : { op: "click", locator };

/** Gives `{ markdown }`, or `{ problem }`. */
export async function record(subject, site, folder) {
  const command = commandOf(subject);
  const file = join(folder, `${digest([subject.html, command])}.md`);
  if (!existsSync(file)) {
    mkdirSync(folder, { recursive: true });
    const visit = site.add(subject.html, subject.address);
    const runner = startRunner(["record", visit.url, "--instruction=One step", `--out=${file}`, "--timeout-ms=5000"]);
    runner.send(command);
    runner.send({ op: "continue" });
    const { status, messages } = await runner.finish();
    if (status !== 0 || !visit.reachedTarget || visit.reachedElsewhere.length) {
      rmSync(file, { force: true });
      return { problem: messages.find((it) => it.error)?.error.detail ?? "the input did not reach the target alone" };
    }
  }
  return { markdown: readFileSync(file, "utf8") };
}

function moved(markdown, url) {
  const recordedOrigin = new URL(markdown.match(/^base_url: (.+)$/m)[1]).origin;
  return markdown.replaceAll(recordedOrigin, new URL(url).origin).replace(/^base_url:.*/m, () => `base_url: ${url}`);
}

function judge(isHarmless, { wasServed, reachedTarget, reachedElsewhere }, result) {
  const passed = result?.status === "passed";
  if (passed && !isHarmless) return "false pass";
  if (reachedElsewhere.length) return "wrong element";
  if (passed) return reachedTarget ? "right" : "false pass";
  if (!result || !wasServed || MISHAPS.includes(errorOf(result)?.class)) return "not judged";
  return isHarmless ? "refused" : "right";
}

/** Replays the cases in one run, and gives each with its `outcome`. */
export async function replay(cases, site, { workers, timeoutMs }) {
  if (!cases.length) return [];
  const suite = mkdtempSync(join(tmpdir(), "mutations-"));
  try {
    const visits = cases.map(({ html, subject }) => site.add(html, subject.address));
    for (const [at, it] of cases.entries()) writeFileSync(join(suite, `${at}.md`), moved(it.markdown, visits[at].url));
    const args = ["run", `--test-file=${suite}`, `--workers=${workers}`, `--timeout-ms=${timeoutMs}`];
    const { messages } = await startRunner(args).finish();
    const results = messages.filter((it) => it.type === "replay_complete");
    if (!results.length) throw new Error(`The replay did not start: ${JSON.stringify(messages.at(-1))}`);

    return cases.map((it, at) => {
      const result = results.find(({ file = "0.md" }) => basename(file) === `${at}.md`);
      const { reachedElsewhere } = visits[at];
      return { ...it, result, reachedElsewhere, outcome: judge(it.isHarmless, visits[at], result) };
    });
  } finally {
    rmSync(suite, { recursive: true });
  }
}
