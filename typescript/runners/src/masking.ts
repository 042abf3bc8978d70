// Hands the engine what a run prints or returns in this process, to mask.
import { toJson } from "@runner-kit/internal/json";
import native from "@runner-kit/native";
import type { Call } from "@runner-kit/native/types/runner";
import type { Scope } from "./scope.js";
import { explainThrown } from "./thrown.js";

/** A replacer for what JSON has no form of. Only a true cycle is cut, not a value that appears twice. */
export function lenient(): (this: unknown, key: string, value: unknown) => unknown {
  const ancestors: unknown[] = [];
  const copies = new Map<unknown, unknown[]>();
  return function (_key, value) {
    if (typeof value === "bigint") return String(value);
    if (typeof value !== "object" || value === null) return value;
    ancestors.length = ancestors.indexOf(this) + 1;
    if (ancestors.includes(copies.get(value) ?? value)) return "[Circular]";
    if (value instanceof Error) return { name: value.name, message: explainThrown(value) };
    if (value instanceof Map || value instanceof Set) copies.set(value, [...value]);
    ancestors.push(copies.get(value) ?? value);
    return ancestors.at(-1);
  };
}

/** Masks the secrets of a run so far. */
export function hideSecrets(line: string, isJson: boolean, scope?: Scope, input?: Call["input"]): string {
  return native.hideSecrets(line, isJson, scope?.secrets && toJson(scope.secrets), input);
}

/** `value` itself, or a masked JSON copy if it holds a secret. */
export function withoutSecrets(value: unknown, scope: Scope): unknown {
  if (!scope.secrets && !native.secretVariables().length) return value;
  const json = JSON.stringify(value, lenient()) ?? "null";
  const hidden = hideSecrets(json, true, scope);
  return hidden === json ? value : JSON.parse(hidden);
}

/** Masks each write to `stream`. Bytes that hold no secret pass as they are. */
export function maskWrites(stream: NodeJS.WriteStream, hide: (text: string) => string): void {
  const write = stream.write.bind(stream) as (chunk: string | Uint8Array, ...rest: unknown[]) => boolean;
  stream.write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
    const text = typeof chunk === "string" ? chunk : new TextDecoder().decode(chunk);
    const hidden = hide(text);
    return write(hidden === text ? chunk : hidden, ...rest);
  };
}
