// The ways to name a model.
import type { ModelConfig } from "@runner-kit/native/types/agent";

export type ModelChoice = ModelConfig;

/** As the engine reads it. */
export function modelConfigOf(model: ModelChoice): ModelConfig {
  return model;
}
