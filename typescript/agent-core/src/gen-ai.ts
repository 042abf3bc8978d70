// Attributes by OpenTelemetry's conventions for generative AI.
import type { TokenUsage } from "@runner-kit/native/types/agent";

export type GenAiAttributes = Record<string, string | number | string[] | undefined>;

const PROVIDER_NAMES = new Map([
  ["google", "gcp.gemini"],
  ["vertex", "gcp.vertex_ai"],
  ["bedrock", "aws.bedrock"],
  ["azure", "azure.ai.openai"],
  ["mistral", "mistral_ai"],
  ["xai", "x_ai"],
]);

/** `label` is `provider/name`. */
export function ofModel(label: string | undefined): GenAiAttributes {
  const [, provider, name] = /^(.*?)\/(.*)/s.exec(label ?? "") ?? [];
  return {
    "gen_ai.provider.name": provider && (PROVIDER_NAMES.get(provider) ?? provider),
    "gen_ai.request.model": name,
  };
}

export function ofUsage(usage: TokenUsage): GenAiAttributes {
  return {
    "gen_ai.usage.input_tokens": usage.promptTokens,
    "gen_ai.usage.output_tokens": usage.completionTokens,
    "gen_ai.usage.cache_read.input_tokens": usage.cachedTokens,
    "gen_ai.usage.cache_creation.input_tokens": usage.cacheWriteTokens,
    "gen_ai.usage.reasoning.output_tokens": usage.reasoningTokens,
  };
}

/** The operation, and what it is done to. */
export function spanName(attributes: Record<string, unknown>): string {
  const subject =
    attributes["gen_ai.tool.name"] ?? attributes["gen_ai.agent.name"] ?? attributes["gen_ai.request.model"];
  return [attributes["gen_ai.operation.name"], subject].filter(Boolean).join(" ");
}
