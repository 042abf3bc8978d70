import { streaming } from "@runner-kit/internal/channel";
import native from "@runner-kit/native";
import type { GenerateTextResult, ProviderSettings, Request } from "@runner-kit/native/types/agent";
import { AISDKCalls } from "./ai-sdk/calls.js";
import type { AISDKProvider } from "./ai-sdk/types.js";
import { argumentJson, call, task } from "./engine.js";
import { ValidationError } from "./errors.js";
import type { GenerateTextOptions, ModelProvider, ModelStreamResult } from "./types.js";

const vendors = new WeakMap<object, native.ModelVendors>();
const packages = new WeakMap<object, Map<string, AISDKProvider>>();

/** Answers one task's calls to AI SDK models. */
export function aiSdkCallsOf(provider: object): AISDKCalls {
  return new AISDKCalls(packages.get(provider));
}

function packagesIn(providers: object): Map<string, AISDKProvider> {
  const found = new Map<string, AISDKProvider>();
  for (const [name, given] of Object.entries(providers ?? {})) {
    if (typeof given?.languageModel === "function") found.set(name, given);
    else if (typeof given === "function" || given?.specificationVersion)
      throw new ValidationError(`\`providers.${name}\` must be settings, or an AI SDK provider with \`languageModel\``);
  }
  return found;
}

/** From here rather than from the engine, since a worker thread has an environment of its own. */
export function readVariables(request: Request): unknown {
  return request.ask === "variables" ? request.names.map((name) => process.env[name]) : null;
}

function generate(
  provider: object,
  options: GenerateTextOptions,
  onText?: (text: string) => void,
): Promise<GenerateTextResult> {
  const { signal, ...prompt } = options;
  const aiSdk = aiSdkCallsOf(provider);
  return task(
    (tasks) =>
      (vendors.get(provider) as native.ModelVendors).generate(tasks, argumentJson(prompt, "The request"), !!onText),
    {
      answer: (request, call) => (request.ask === "aiSdk" ? aiSdk.answer(request, call) : readVariables(request)),
      notice: (notice) => notice.type === "text-delta" && onText?.(notice.text),
      signal,
    },
  );
}

/** The built-in provider. It calls the vendors directly, and AI SDK models through their own packages. */
export class AISDKModelProvider implements ModelProvider {
  constructor(providers: Record<string, ProviderSettings | AISDKProvider> = {}) {
    const own = packagesIn(providers);
    const settings = own.size
      ? Object.fromEntries(Object.entries(providers).filter(([name]) => !own.has(name)))
      : providers;
    const json = argumentJson(settings as Record<string, ProviderSettings>, "`providers`");
    packages.set(this, own);
    vendors.set(
      this,
      call(() => new native.ModelVendors(json, [...own.keys()])),
    );
  }

  generateText(options: GenerateTextOptions): Promise<GenerateTextResult> {
    return generate(this, options);
  }

  async streamText(options: GenerateTextOptions): Promise<ModelStreamResult> {
    const { channel, result } = streaming<string, GenerateTextResult>(options.signal, (signal, emit) =>
      generate(this, { ...options, signal }, emit),
    );
    function part<T>(pick: (whole: GenerateTextResult) => T): Promise<T> {
      const picked = result.then(pick);
      picked.catch(() => {});
      return picked;
    }
    return {
      textStream: channel,
      toolCalls: part(({ toolCalls }) => toolCalls ?? []),
      usage: part(({ usage }) => usage),
      finishReason: part(({ finishReason }) => finishReason),
      toResult: () => result,
    };
  }
}

const { generateText, streamText } = AISDKModelProvider.prototype;

export function vendorsOf(provider: ModelProvider): native.ModelVendors | undefined {
  return vendors.get(provider);
}

/** False once a subclass or a spy has replaced a method, which must then be called. */
export function isBuiltInProvider(provider: ModelProvider): boolean {
  return provider.generateText === generateText && provider.streamText === streamText;
}
