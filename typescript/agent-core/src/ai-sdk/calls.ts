// Makes the engine's calls to AI SDK models. The engine writes the options and reads the replies.
import type { OpenCall } from "@runner-kit/internal/open-call";
import type { AiSdkCall, ModelConfig } from "@runner-kit/native/types/agent";
import { describeFailure } from "./failure.js";
import { checkedModel, objectOf } from "./objects.js";
import type { AISDKLanguageModel, AISDKProvider, StreamPart } from "./types.js";

interface OpenStream {
  model: AISDKLanguageModel;
  reader: ReadableStreamDefaultReader<StreamPart>;
  controller: AbortController;
  /** By block: half a surrogate pair, held until its other half comes, since the engine takes only whole text. */
  halves: Map<string | undefined, string>;
}

/** A generated file may come as bytes, which JSON cannot hold. */
function withBase64<Part>(part: Part): Part {
  const { data } = Object(part);
  if (data instanceof Uint8Array) return { ...part, data: Buffer.from(data).toString("base64") };
  return data?.data ? { ...part, data: withBase64(data) } : part;
}

function withWholeCharacters(part: StreamPart, { halves }: OpenStream): StreamPart {
  if (typeof part.delta !== "string") return part;
  const text = (halves.get(part.id) ?? "") + part.delta;
  const half = /[\ud800-\udbff]$/.test(text) ? text.slice(-1) : "";
  halves.set(part.id, half);
  return { ...part, delta: half ? text.slice(0, -1) : text };
}

export class AISDKCalls {
  readonly #streams = new Map<number, OpenStream>();

  constructor(private readonly providers: ReadonlyMap<string, AISDKProvider> | undefined) {}

  async answer(request: { model: ModelConfig; call: AiSdkCall }, open: OpenCall): Promise<unknown> {
    const { call } = request;
    let model: AISDKLanguageModel | undefined;
    try {
      if (call.method === "nextPart") {
        model = this.#streams.get(call.stream)?.model;
        return { value: await this.#nextPart(call.stream, open) };
      }
      model = this.#find(request.model);
      if (call.method === "generate") return { value: await this.#generate(model, call.options, open) };
      if (call.method === "openStream") return { value: await this.#openStream(model, call, open) };
      const { specificationVersion, provider, modelId } = model;
      return { value: { specificationVersion, provider, modelId } };
    } catch (error) {
      if (call.method === "nextPart") this.#close(call.stream);
      return { failure: describeFailure(error, model) };
    }
  }

  #find(config: ModelConfig): AISDKLanguageModel {
    const found =
      config.objectId === undefined
        ? this.providers?.get(config.provider)?.languageModel(config.name)
        : objectOf(config);
    if (found) return checkedModel(found);
    throw new Error("its model object is gone. Give it again, or name a model of one of `providers`");
  }

  async #generate(model: AISDKLanguageModel, options: object, open: OpenCall): Promise<object> {
    const result = Object(await model.doGenerate({ ...options, abortSignal: open.signal } as never));
    const { content, structuredOutputText, finishReason, usage, providerMetadata } = result;
    if (!Array.isArray(content)) throw new Error("`doGenerate` gave no `content`");
    return { content: content.map(withBase64), structuredOutputText, finishReason, usage, providerMetadata };
  }

  async #openStream(
    model: AISDKLanguageModel,
    { stream: id, options }: { stream: number; options: object },
    open: OpenCall,
  ): Promise<null> {
    const controller = new AbortController();
    open.onAbort = () => controller.abort();
    const { stream } = await model.doStream({ ...options, abortSignal: controller.signal } as never);
    const reader = (stream as ReadableStream<StreamPart>).getReader();
    this.#streams.set(id, { model, reader, controller, halves: new Map() });
    if (controller.signal.aborted) this.#close(id);
    return null;
  }

  async #nextPart(id: number, open: OpenCall): Promise<StreamPart | null> {
    const stream = this.#streams.get(id) as OpenStream;
    open.onAbort = () => this.#close(id);
    const { done, value: part } = await stream.reader.read();
    if (done) {
      this.#streams.delete(id);
      return null;
    }
    if (part.type === "error") throw part.error;
    return withBase64(withWholeCharacters(part, stream));
  }

  #close(id: number): void {
    const stream = this.#streams.get(id);
    this.#streams.delete(id);
    stream?.reader.cancel().catch(() => {});
    stream?.controller.abort();
  }
}
