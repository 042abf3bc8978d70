import { messageOf } from "@runner-kit/bridge/values";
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

/** The secrets of a run so far, as JSON. */
export function secretsOf(scope: Scope | undefined, input: Call["input"] = {}): string {
  const given = Object.values(input).filter((value) => typeof value === "string" && value.includes("@"));
  return JSON.stringify({ ...scope?.secrets, addresses: [...(scope?.secrets?.addresses ?? []), ...given] });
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
    console.log(native.hideSecrets(line, true, secretsOf(scope, input)));
  };
}
