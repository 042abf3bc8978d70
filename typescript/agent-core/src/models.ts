// The ways to name a model.
import { fromJson } from "@runner-kit/internal/json";
import native from "@runner-kit/native";
import type { EvalConfig, ModelConfig } from "@runner-kit/native/types/agent";
import { configOfObject, isLanguageModel, objectOf } from "./ai-sdk/objects.js";
import type { AISDKLanguageModel } from "./ai-sdk/types.js";
import { call } from "./engine.js";
import { ValidationError } from "./errors.js";

/** A model object, with settings. */
export type AISDKModelConfig = Omit<ModelConfig, "provider" | "name" | "objectId"> & { model: AISDKLanguageModel };

/** A string is `"provider/name"`. */
export type ModelChoice = ModelConfig | string | AISDKLanguageModel | AISDKModelConfig;

/** The fields of a definition that name models. */
export interface ModelFields {
  model: ModelChoice;
  /** Tried in order once a model's retries are spent. */
  fallbackModels?: ModelChoice[];
  eval?: Omit<EvalConfig, "evalModel"> & { evalModel?: ModelChoice };
}

/** As the engine reads it. What is no model at all is left for the engine to refuse. */
export function modelConfigOf(choice: ModelChoice, field = "model"): ModelConfig {
  if (typeof choice === "string") return fromJson(call(() => native.modelNamed(choice, field)));
  if (typeof choice === "function")
    throw new ValidationError('A model cannot be a function. Call an AI SDK provider, as in `openai("gpt-4o")`');
  if (typeof choice !== "object" || choice === null) return choice;
  if (isLanguageModel(choice) || "specificationVersion" in choice) return configOfObject(choice);
  if ("model" in choice && isLanguageModel(choice.model)) {
    const { model, ...settings } = choice;
    return { ...settings, ...configOfObject(model) };
  }
  const config = choice as ModelConfig;
  const object = objectOf(config);
  // A copy with another name no longer means that object.
  const isRenamed = object && (object.provider !== config.provider || object.modelId !== config.name);
  return isRenamed ? { ...config, objectId: undefined } : config;
}

export type WithModelConfigs<Definition> = {
  [Field in keyof Definition]: Field extends keyof ModelFields ? ReadModelFields[Field] : Definition[Field];
};

interface ReadModelFields {
  model: ModelConfig;
  fallbackModels: ModelConfig[];
  eval: EvalConfig;
}

/** A copy in which every model is a `ModelConfig`, but for a judge's name, which has more forms. */
export function withModelConfigs<Definition>(definition: Definition): WithModelConfigs<Definition> {
  const { model, fallbackModels, eval: config } = Object(definition);
  if (!model && !fallbackModels && !config) return definition as WithModelConfigs<Definition>;
  const judge = config?.evalModel;
  return {
    ...definition,
    ...(model && { model: modelConfigOf(model) }),
    ...(Array.isArray(fallbackModels) && {
      fallbackModels: fallbackModels.map((it, at) => modelConfigOf(it, `fallbackModels[${at}]`)),
    }),
    ...(judge && typeof judge !== "string" && { eval: { ...config, evalModel: modelConfigOf(judge) } }),
  } as WithModelConfigs<Definition>;
}

/** The models of a definition that are AI SDK objects. */
export function modelObjectsIn(definition: unknown): ModelConfig[] {
  const { model, fallbackModels, eval: config } = Object(withModelConfigs(definition));
  return [model, fallbackModels, config?.evalModel].flat().filter((it) => it?.objectId !== undefined);
}

export function refuseModelObjects(definition: unknown): void {
  if (modelObjectsIn(definition).length === 0) return;
  throw new ValidationError(
    'An AI SDK model object cannot be stored. Put its provider under `providers`, and write "provider/name"',
  );
}

/** A runner's config, with its default model as a `ModelConfig`. */
export function withDefaultModel<Config extends { defaults?: { model?: ModelChoice } }>(
  config: Config,
): Config & { defaults?: { model?: ModelConfig } } {
  const given = config.defaults?.model;
  const model = given === undefined ? given : modelConfigOf(given, "defaults.model");
  return (model === given ? config : { ...config, defaults: { ...config.defaults, model } }) as never;
}
