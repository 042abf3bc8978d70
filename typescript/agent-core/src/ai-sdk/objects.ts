// The engine knows a model object only by a random id, so that its keys reach no store, log or span.
import { randomUUID } from "node:crypto";
import type { ModelConfig } from "@runner-kit/native/types/agent";
import { ValidationError } from "../errors.js";
import type { AISDKLanguageModel } from "./types.js";

const VERSIONS = ["v2", "v3", "v4"];
/** A key that a spread copies and JSON leaves out. */
const HELD = Symbol("AI SDK model");

const ids = new WeakMap<AISDKLanguageModel, string>();
const objects = new Map<string, WeakRef<AISDKLanguageModel>>();
const collected = new FinalizationRegistry<string>((id) => objects.delete(id));

export function isLanguageModel(value: unknown): value is AISDKLanguageModel {
  return typeof (value as Partial<AISDKLanguageModel> | undefined)?.doGenerate === "function";
}

export function checkedModel(model: unknown): AISDKLanguageModel {
  if (!isLanguageModel(model) || typeof model.doStream !== "function")
    throw new ValidationError("Expected an AI SDK language model, with `doGenerate` and `doStream`");
  if (VERSIONS.includes(model.specificationVersion)) return model;
  throw new ValidationError(
    `The AI SDK model ${model.provider}/${model.modelId} has specification ${model.specificationVersion}, not one of ${VERSIONS.join(", ")}`,
  );
}

export function objectOf(config: ModelConfig | undefined): AISDKLanguageModel | undefined {
  return config?.objectId === undefined ? undefined : objects.get(config.objectId)?.deref();
}

/** Keeps the object alive for as long as the config is. It is in a function, so that printing shows no key. */
export function holdObject(config: ModelConfig): ModelConfig {
  const model = objectOf(config);
  return model ? Object.assign(config, { [HELD]: () => model }) : config;
}

export function configOfObject(given: unknown): ModelConfig {
  const model = checkedModel(given);
  let objectId = ids.get(model);
  if (objectId === undefined) {
    objectId = randomUUID();
    ids.set(model, objectId);
    objects.set(objectId, new WeakRef(model));
    collected.register(model, objectId);
  }
  return holdObject({ provider: model.provider, name: model.modelId, objectId });
}

interface Era {
  replaced?: AISDKLanguageModel[];
  next?: Era;
}

/** Keeps the model objects of a runner's agents alive. */
export class RegisteredObjects {
  readonly #byAgent = new Map<string, AISDKLanguageModel[]>();
  /** Whoever holds this keeps every object that is replaced from now on, which a run in progress may still need. */
  era: Era = {};

  set(agentId: string, configs: ModelConfig[]): void {
    const replaced = this.#byAgent.get(agentId);
    if (replaced) {
      const next = {};
      Object.assign(this.era, { replaced, next });
      this.era = next;
    }
    const models = configs.flatMap((config) => objectOf(config) ?? []);
    if (models.length > 0) this.#byAgent.set(agentId, models);
    else this.#byAgent.delete(agentId);
  }
}
