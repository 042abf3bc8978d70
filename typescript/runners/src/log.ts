import { messageOf } from "@runner-kit/internal/values";
import type { Call } from "@runner-kit/native/types/runner";
import { hideSecrets, lenient } from "./masking.js";
import type { Scope } from "./scope.js";
import type { RunnerContext } from "./types.js";

export function createLog({ name: runner, runId, region, input }: Call, scope: Scope): RunnerContext["log"] {
  return (message, meta) => {
    const fixed = { timestamp: new Date().toISOString(), message: messageOf(message) };
    const known = { ...fixed, runner, runId, region };
    let line: string;
    try {
      line = JSON.stringify({ ...known, ...meta, ...fixed, toJSON: undefined }, lenient());
    } catch (error) {
      line = JSON.stringify({ ...known, metaError: messageOf(error) });
    }
    console.log(hideSecrets(line, true, scope, input));
  };
}
