import { toJson } from "@runner-kit/internal/json";
import { messageOf } from "@runner-kit/internal/values";
import native from "@runner-kit/native";
import type { Call } from "@runner-kit/native/types/runner";
import type { Scope } from "./scope.js";
import { explainThrown } from "./thrown.js";
import type { RunnerContext } from "./types.js";

/** A replacer for what JSON has no form of. Only a true cycle is cut, not a value that appears twice. */
function lenient(): (this: unknown, key: string, value: unknown) => unknown {
  const ancestors: unknown[] = [];
  return function (_key, value) {
    if (typeof value === "bigint") return String(value);
    if (typeof value !== "object" || value === null) return value;
    ancestors.length = ancestors.indexOf(this) + 1;
    if (ancestors.includes(value)) return "[Circular]";
    if (value instanceof Error) return { name: value.name, message: explainThrown(value) };
    ancestors.push(value);
    return value;
  };
}

/** Masks the secrets of a run so far. */
export function hideSecrets(line: string, isJson: boolean, scope?: Scope, input?: Call["input"]): string {
  return native.hideSecrets(line, isJson, scope?.secrets && toJson(scope.secrets), input);
}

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
