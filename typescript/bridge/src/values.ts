// Users' JavaScript values, as text that can cross to the engine.

/** An error's message, or whatever else was thrown as a string. Never throws. */
export function messageOf(thrown: unknown): string {
  try {
    const message = (thrown as Error | undefined)?.message;
    return typeof message === "string" && message ? message : String(thrown);
  } catch {
    return "a value that has no text form";
  }
}

/** Options as JSON. What JSON would drop or turn into null arrives as something that the engine refuses by name. */
export function optionsJson(options: unknown): string {
  const isLost = (value: unknown): boolean =>
    ["function", "symbol", "bigint"].includes(typeof value) || (typeof value === "number" && !Number.isFinite(value));
  return JSON.stringify(options, (_, value) => (isLost(value) ? [String(value)] : value)) ?? "null";
}
