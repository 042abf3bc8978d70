// A recorded test, as a runner.
import { runUnattended } from "@runner-kit/internal/replay";
import native from "@runner-kit/native";
import type { FoundRunner } from "@runner-kit/native/types/runner";
import type { LoadedRunner } from "./catalog.js";
import { scopeOf } from "./scope.js";
import type { RunnerContext, RunnerResult } from "./types.js";

let hasWarmBrowser = false;

/** With `source`, neither the file nor its secrets file is read. */
export function recordedRunner(
  { name, description, isPrivate }: FoundRunner,
  test: { path: string; source?: string },
): [string, LoadedRunner] {
  async function run(ctx: RunnerContext, input?: { url?: unknown }): Promise<RunnerResult> {
    const { proxy, deadline, trace } = scopeOf(ctx) ?? {};
    const timeLeftMs = deadline && Math.max(0, Math.round(deadline - performance.now()));
    const url = input?.url?.toString();
    if (!hasWarmBrowser) process.once("exit", () => native.endWarmBrowsers());
    hasWarmBrowser = true;
    const { cases } = await runUnattended(
      { command: "check", ...test, url, strangersProxy: proxy, timeLeftMs, trace, keepsBrowser: true },
      ctx.signal,
    );
    return cases[0] as RunnerResult;
  }
  return [name, { run: Object.defineProperty(run, "name", { value: name }), description, isPrivate }];
}
