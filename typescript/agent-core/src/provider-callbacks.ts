// Answers the engine's model calls from a user's own provider.
import type { OpenCall } from "@runner-kit/internal/open-call";
import type { Request } from "@runner-kit/native/types/agent";
import type { ModelProvider, ModelStreamResult } from "./types.js";

/** Holds back half a surrogate pair until its other half comes, since the engine takes only whole text. */
async function* wholeCharacters(pieces: AsyncIterable<string>): AsyncGenerator<string> {
  let held = "";
  for await (const piece of pieces) {
    const text = held + piece;
    held = /[\ud800-\udbff]$/.test(text) ? text.slice(-1) : "";
    yield held ? text.slice(0, -1) : text;
  }
  if (held) yield held;
}

export class ProviderCallbacks {
  readonly #streams = new Map<number, { stream: ModelStreamResult; pieces: AsyncIterator<string> }>();

  constructor(
    private readonly provider: ModelProvider,
    private readonly signal: AbortSignal | undefined,
  ) {}

  async answer(request: Request, call: OpenCall): Promise<unknown> {
    const { provider, signal = call.signal } = this;
    if (request.ask === "generate") return provider.generateText({ ...request.prompt, signal });
    if (request.ask === "openStream") {
      if (!provider.streamText) return false;
      const stream = await provider.streamText({ ...request.prompt, signal });
      // They reject together with the text, which is where the failure is taken from.
      for (const part of [stream.toolCalls, stream.usage, stream.finishReason]) Promise.resolve(part).catch(() => {});
      this.#streams.set(request.stream, { stream, pieces: wholeCharacters(stream.textStream) });
      return true;
    }
    const open = "stream" in request ? this.#streams.get(request.stream) : undefined;
    if (open && request.ask === "nextText") {
      call.onAbort = () => Promise.resolve(open.pieces.return?.()).catch(() => {});
      const { done, value } = await open.pieces.next();
      return done ? null : value;
    }
    if (!open || request.ask !== "streamResult") return null;
    this.#streams.delete(request.stream);
    return open.stream.toResult();
  }
}
