import { session, signOut } from "./session";

const PATIENCE_MS = 10_000;

/** Relative to the page, which may be behind a path prefix. */
export const monitorRoute = (name: string): string => `./monitors/${encodeURIComponent(name)}`;
export const runRoute = (id: string): string => `./${encodeURIComponent(id)}`;

/** Gives up when the server has been silent for too long, however large its answer is. */
async function exchange(route: string, init: RequestInit): Promise<{ status: number; text: string }> {
  const silence = new AbortController();
  const wait = () => setTimeout(() => silence.abort(), PATIENCE_MS);
  let timer = wait();
  try {
    const { status, body } = await fetch(route, { ...init, cache: "no-store", signal: silence.signal });
    const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
    let text = "";
    for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
      text += chunk.value;
      clearTimeout(timer);
      timer = wait();
    }
    return { status, text };
  } catch {
    throw new Error("The server did not answer.");
  } finally {
    clearTimeout(timer);
  }
}

/** A proxy may answer with a page of its own. */
function parsed(text: string) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export async function askText(route: string, method = "GET", body?: unknown): Promise<string> {
  const asked = session.get();
  const headers = new Headers();
  if (asked.token) headers.set("authorization", `Bearer ${asked.token}`);
  if (method !== "GET") headers.set("content-type", "application/json");
  const { status, text } = await exchange(route, { method, headers, body: JSON.stringify(body) });
  if (status < 300) return text;

  const refusal = parsed(text);
  const reason = [refusal?.message, refusal?.error].find((words) => typeof words === "string");
  const message = reason ?? `The server answered with status ${status}.`;
  // A late refusal of an earlier token says nothing of this one.
  if ((status === 401 || status === 403) && session.get() === asked) {
    if (asked.token) signOut("That token was refused.");
    else signOut(status === 403 ? message : undefined);
  }
  throw new Error(message);
}

export async function ask<T>(route: string, method?: string, body?: unknown): Promise<T> {
  const answer = parsed(await askText(route, method, body));
  if (!answer) throw new Error("The server's answer was not JSON.");
  return answer;
}
