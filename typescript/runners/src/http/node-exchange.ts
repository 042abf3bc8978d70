// What every adapter needs of a `node:http` request and its response.
import type { IncomingMessage, ServerResponse } from "node:http";

/** Calls `listener` when the client leaves before its answer, or at once if it has. */
export function onDisconnect(outgoing: ServerResponse, listener: () => void): void {
  if (outgoing.destroyed) listener();
  else outgoing.once("close", () => outgoing.writableEnded || listener());
}

export function disconnectOf(outgoing: ServerResponse): AbortSignal {
  const disconnect = new AbortController();
  onDisconnect(outgoing, () => disconnect.abort());
  return disconnect.signal;
}

/** `discardRest` drops what is left of a refused body, so that the client gets to read the answer. */
export function bodyOf(incoming: IncomingMessage): { chunks: AsyncIterable<Uint8Array>; discardRest(): void } {
  const chunks = incoming.iterator({ destroyOnReturn: false });
  const resume = (): unknown => incoming.resume();
  return { chunks, discardRest: () => void chunks.return?.().then(resume, resume) };
}
