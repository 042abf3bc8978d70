// Keeps what has been read of the page, for as long as one reading lasts.

let memories: Map<unknown, unknown>[] | undefined;
let readers = 0;

/** Runs `read` with roles, names and styles remembered. The page must not change meanwhile. */
export function withAriaCache<T>(read: () => T): T {
  if (memories) return read();
  memories = Array.from({ length: readers }, () => new Map());
  try {
    return read();
  } finally {
    memories = undefined;
  }
}

/** Within `withAriaCache`, `read` runs once for each key. It gives null for nothing, never undefined. */
export function remembered<Key, Value>(read: (key: Key) => Value): (key: Key) => Value {
  const reader = readers++;
  return (key) => {
    const memory = memories?.[reader];
    let value = memory?.get(key) as Value | undefined;
    if (value === undefined) {
      value = read(key);
      memory?.set(key, value);
    }
    return value;
  };
}
