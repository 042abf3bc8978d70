// Carries out commands in a live `record` run of `st4ck-runner`.
import { expect, onTestFinished } from "vitest";
import { startRunner } from "../support/runner.ts";
import { css } from "../support/steps.ts";

const COUNT_BY_ERROR = { timeout: "none", element_ambiguous: "several" };

/** Matches only in the scope of the named element. `:scope` cannot match the root, but nothing else holds the body. */
const proofOf = (name) => css(name === "html-0" ? "body" : `:scope[data-node=${name}]`);

export async function openInRunner(url) {
  const runner = startRunner(["record", url, "--instruction", "compare", "--headless"]);
  expect(await runner.next()).toMatchObject({ type: "agentic_pause" });

  /** A wait always looks once, however short its time. */
  async function count(query) {
    const { error } = await runner.ask({ op: "wait_until", kind: "attached", timeout_ms: 1, ...query });
    return error ? (COUNT_BY_ERROR[error.class] ?? `${error.class}: ${error.detail}`) : "one";
  }

  /** Tells how the query's matches differ from the `expected` element names, or nothing if they do not. */
  async function differenceFrom(expected, { locator, scope }) {
    const found = await count({ locator, scope });
    // Hidden twins do not count as several, but each still has its index.
    const allowed = [["none"], ["one"]][expected.length] ?? ["one", "several"];
    if (!allowed.includes(found)) return `matches ${found}`;
    for (const [index, name] of expected.entries()) {
      // The match, taken as a scope, is asked whether it is the expected element.
      const itself = { scope: [scope ?? [], { ...locator, index }].flat(), locator: proofOf(name) };
      if ((await count(itself)) !== "one") return `match ${index} is not ${name}`;
    }
    const hasMore = expected.length > 1 && (await count({ locator: { ...locator, index: expected.length }, scope }));
    return hasMore && hasMore !== "none" ? `matches more than ${expected.length}` : undefined;
  }

  async function perform(command) {
    const { error, evidence } = await runner.ask(command);
    if (error) throw new Error(`${JSON.stringify(command)} failed with ${error.class}: ${error.detail}`);
    return evidence?.result;
  }

  // An orderly end removes the profile folder.
  onTestFinished(() => runner.finish({ op: "abort", reason: "compared" }));
  return { perform, differenceFrom };
}
