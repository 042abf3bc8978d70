// What a tab remembers across its pages and reloads.
import { useState } from "react";

/** The storage may be full, so this copy comes first. */
const inMemory = new Map<string, unknown>();

export function kept<T>(key: string): T | undefined {
  if (!inMemory.has(key)) inMemory.set(key, JSON.parse(sessionStorage.getItem(key) ?? "null") ?? undefined);
  return inMemory.get(key) as T | undefined;
}

/** Forgets the key when given no value. */
export function keep(key: string, value?: unknown): void {
  inMemory.set(key, value);
  try {
    sessionStorage.removeItem(key);
    if (value !== undefined) sessionStorage.setItem(key, JSON.stringify(value));
  } catch (error) {
    console.warn(`${key} will not outlast a reload`, error);
  }
}

export const keepsAny = (prefix: string): boolean =>
  [...inMemory.keys(), ...Object.keys(sessionStorage)].some((key) => key.startsWith(prefix) && kept(key));

/** The text of a field. `key` must not change while the component is mounted. */
export function useKeptText(key: string): [string, (text: string) => void] {
  const [text, setText] = useState(kept<string>(key) ?? "");
  return [
    text,
    (next) => {
      keep(key, next || undefined);
      setText(next);
    },
  ];
}
