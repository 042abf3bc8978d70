import native from "@runner-kit/native";
import type { Message, ModelConfig } from "@runner-kit/native/types/agent";
import { type AgentHost, argumentJson, task } from "./engine.js";
import { keyChecker } from "./keys.js";
import { ProviderCallbacks } from "./provider-callbacks.js";
import type { ModelProvider } from "./types.js";

function hostFor(provider: ModelProvider, signal: AbortSignal | undefined): AgentHost {
  const callbacks = new ProviderCallbacks(provider, signal);
  return { answer: (request, call) => callbacks.answer(request, call), signal };
}

export function summarizeMessages(
  messages: Message[],
  provider: ModelProvider,
  modelConfig: ModelConfig,
  signal?: AbortSignal,
): Promise<string> {
  return task(
    (tasks) =>
      native.summarizeMessages(tasks, argumentJson(messages, "`messages`"), argumentJson(modelConfig, "`modelConfig`")),
    hostFor(provider, signal),
  );
}

export interface TrimOptions {
  maxMessages: number;
  /** Default: three fifths of `maxMessages`, and at least 4. */
  keepRecent?: number;
  modelProvider: ModelProvider;
  modelConfig: ModelConfig;
  signal?: AbortSignal;
}

const checkTrimKeys = keyChecker<TrimOptions>("the options", {
  maxMessages: true,
  keepRecent: true,
  modelProvider: true,
  modelConfig: true,
  signal: true,
});

/** Past `maxMessages`, gives one `system` message that sums up the older messages, and then the recent ones. */
export async function trimHistoryWithSummary(messages: Message[], options: TrimOptions): Promise<Message[]> {
  checkTrimKeys(options);
  const { modelProvider, signal, ...limits } = options;
  const [summary, firstKept] = await task(
    (tasks) => native.trimHistory(tasks, argumentJson(messages, "`messages`"), argumentJson(limits, "`options`")),
    hostFor(modelProvider, signal),
  );
  if (summary) return [summary, ...messages.slice(firstKept)];
  return firstKept ? messages.slice(firstKept) : messages;
}
