// Data that keeps itself up to date.
import { useEffect, useState } from "react";
import { ask } from "./api";
import { store } from "./store";

const RETRY_MS = 2000;
const REMEMBERED_ROUTES = 24;

/** The latest answers, so that Back draws its page at once and at its full height. */
const answers = new Map<string, { data: unknown; at: number }>();

function remember(route: string, data: unknown): void {
  answers.delete(route);
  answers.set(route, { data, at: Date.now() });
  for (const oldest of [...answers.keys()].slice(0, -REMEMBERED_ROUTES)) answers.delete(oldest);
}

/** What is on show and could not be updated, with the time of its last answer. */
export const stale = store<{ route: string; reason: string; at: number }[]>([]);

function markStale(route: string, reason?: string): void {
  const at = answers.get(route)?.at;
  const others = stale.get().filter((entry) => entry.route !== route);
  if (reason && at) stale.set([...others, { route, reason, at }]);
  else if (others.length < stale.get().length) stale.set(others);
}

export interface Live<T> {
  data?: T;
  error?: string;
  refresh(): void;
}

interface Options<T> {
  everyMs?: number;
  load?(route: string): Promise<T>;
  isFinal?(data: T): boolean;
}

/** Asks again while the tab is visible. A failure keeps the last data. The options' functions must be stable. */
export function useLive<T>(route: string, { everyMs = 3000, load = ask<T>, isFinal }: Options<T> = {}): Live<T> {
  const [request, setRequest] = useState({ route });
  const [latest, setLatest] = useState<{ route?: string; data?: T; error?: string }>({});
  if (request.route !== route) setRequest({ route });

  useEffect(() => {
    const { route } = request;
    const left = new AbortController();
    let timer: number | undefined;
    function updateIfVisible() {
      if (document.hidden) document.addEventListener("visibilitychange", update, { once: true, signal: left.signal });
      else void update();
    }
    async function update() {
      try {
        const data = await load(route);
        if (left.signal.aborted) return;
        remember(route, data);
        markStale(route);
        setLatest({ route, data });
        if (!isFinal?.(data)) timer = setTimeout(updateIfVisible, everyMs);
      } catch (error) {
        if (left.signal.aborted) return;
        const { message } = error as Error;
        markStale(route, message);
        setLatest({ route, data: answers.get(route)?.data as T, error: message });
        timer = setTimeout(updateIfVisible, RETRY_MS);
      }
    }
    void update();
    return () => {
      left.abort();
      clearTimeout(timer);
      markStale(route);
    };
  }, [request, everyMs, load, isFinal]);

  // The last route's data stays until the new one answers, or the page would collapse under the reader.
  const shown = latest.route === route ? latest : { data: (answers.get(route)?.data as T | undefined) ?? latest.data };
  return { ...shown, refresh: () => setRequest({ route }) };
}
