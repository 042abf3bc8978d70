import { messageOf } from "@runner-kit/bridge/values";
import type { Call } from "@runner-kit/native/types/runner";
import type { RunnerContext } from "./types.js";

/** A replacer for what JSON has no form of. Only a true cycle is cut, not a value that appears twice. */
function lenient(): (this: unknown, key: string, value: unknown) => unknown {
  const ancestors: unknown[] = [];
  return function (_key, value) {
    if (typeof value === "bigint") return String(value);
    if (typeof value !== "object" || value === null) return value;
    ancestors.length = ancestors.indexOf(this) + 1;
    if (ancestors.includes(value)) return "[Circular]";
    if (value instanceof Error) return { name: value.name, message: value.message };
    ancestors.push(value);
    return value;
  };
}

export function createLog({ name: runner, runId, region }: Call): RunnerContext["log"] {
  return (message, meta) => {
    const fixed = { timestamp: new Date().toISOString(), message: messageOf(message) };
    const known = { ...fixed, runner, runId, region };
    try {
      console.log(JSON.stringify({ ...known, ...meta, ...fixed, toJSON: undefined }, lenient()));
    } catch (error) {
      console.log(JSON.stringify({ ...known, metaError: messageOf(error) }));
    }
  };
}
