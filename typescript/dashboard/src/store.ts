import { useSyncExternalStore } from "react";

/** A value that lives outside React, and renders its users again when it is set. */
export function store<T>(value: T) {
  const listeners = new Set<() => void>();
  return {
    get: () => value,
    set(next: T) {
      value = next;
      for (const listener of listeners) listener();
    },
    subscribe(listener: () => void) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

export const useStore = <T>({ subscribe, get }: ReturnType<typeof store<T>>): T => useSyncExternalStore(subscribe, get);
