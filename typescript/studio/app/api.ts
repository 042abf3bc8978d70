import { useEffect, useState } from "react";

/** A path whose interpolated parts are escaped. */
export const path = (parts: TemplateStringsArray, ...ids: string[]): string =>
  String.raw(parts, ...ids.map(encodeURIComponent));

/** Moves the token of a sign-in address out of the address bar. It lasts until the tab closes. */
export function takeToken(): boolean {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return false;
  sessionStorage.setItem("token", token);
  history.replaceState(null, "", location.pathname + location.search);
  return true;
}

/** An answer of the API that is an error. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

type Extras = { signal?: AbortSignal; headers?: Record<string, string> };

export async function request(route: string, method = "GET", body?: unknown, extras: Extras = {}): Promise<Response> {
  const token = sessionStorage.getItem("token");
  const headers = {
    "content-type": "application/json",
    ...(token && { authorization: `Bearer ${token}` }),
    ...extras.headers,
  };
  const init = { method, signal: extras.signal, body: JSON.stringify(body), headers };
  const response = await fetch(`/api${route}`, init).catch(() => {
    throw new Error("The Studio server did not answer. Is it still running?");
  });
  if (!response.ok) throw new Refusal((await response.json()).error, response.status);
  return response;
}

export const api = async <T>(route: string, method = "GET", body?: unknown, signal?: AbortSignal): Promise<T> =>
  (await request(route, method, body, { signal })).json();

export async function* events<T>(route: string, body: unknown, signal: AbortSignal): AsyncGenerator<T> {
  const reader = (await request(route, "POST", body, { signal })).body
    ?.pipeThrough(new TextDecoderStream())
    .getReader();
  let rest = "";
  for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop() ?? "";
    for (const event of lines.map((line) => JSON.parse(line))) {
      if (event.type === "error") throw new Error(event.error);
      yield event;
    }
  }
}

export interface Resource<T> {
  data?: T;
  error?: string;
  reload(): void;
}

/** `load` is given `route`, and must be the same function at every render. */
export function useResource<T>(route: string, load: (route: string) => Promise<T> = api): Resource<T> {
  const [request, setRequest] = useState({ route });
  const [answer, setAnswer] = useState<{ route?: string; data?: T; error?: string }>({});
  if (request.route !== route) setRequest({ route });
  useEffect(() => {
    let current = true;
    load(request.route).then(
      (data) => current && setAnswer({ ...request, data }),
      (error: Error) => current && setAnswer({ ...request, error: error.message }),
    );
    return () => {
      current = false;
    };
  }, [request, load]);
  return { ...(answer.route === route && answer), reload: () => setRequest({ route }) };
}

/** Work that a person starts, one at a time. Stopping it or leaving the page aborts its signal. */
export function useAction() {
  const [running, setRunning] = useState<AbortController>();
  const [error, setError] = useState<string>();
  useEffect(() => {
    const abort = () => running?.abort();
    // A page that the browser keeps for Back would keep its connections too.
    addEventListener("pagehide", abort);
    return () => {
      removeEventListener("pagehide", abort);
      abort();
    };
  }, [running]);
  async function run(work: (signal: AbortSignal) => Promise<unknown>): Promise<void> {
    if (running) return;
    const controller = new AbortController();
    setRunning(controller);
    setError(undefined);
    await work(controller.signal).catch((error: Error) => controller.signal.aborted || setError(error.message));
    setRunning(undefined);
  }
  return { run, error, busy: Boolean(running), stop: () => running?.abort() };
}
