// The one way in which JSON crosses to and from the addon.
import type { JsonString } from "@runner-kit/native";

export type { JsonString };
export type Replacer = (key: string, value: unknown) => unknown;

export function toJson<T>(value: T, replacer?: Replacer): JsonString<T> {
  return (JSON.stringify(value, replacer) ?? "null") as JsonString<T>;
}

export function fromJson<T>(json: JsonString<T>): T {
  return JSON.parse(json);
}

/** Options as JSON. What JSON would drop or turn into null arrives as something that the engine refuses by name. */
export function optionsJson<T>(options: T): JsonString<T> {
  const isLost = (value: unknown): boolean =>
    ["function", "symbol", "bigint"].includes(typeof value) || (typeof value === "number" && !Number.isFinite(value));
  return toJson(options, (_, value) => (isLost(value) ? [String(value)] : value));
}
