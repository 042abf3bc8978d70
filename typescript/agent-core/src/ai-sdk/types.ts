// As much of the AI SDK's specification as is used here, so that its packages need not be installed.

export interface AISDKLanguageModel {
  readonly specificationVersion: "v2" | "v3" | "v4";
  readonly provider: string;
  readonly modelId: string;
  doGenerate(options: never): PromiseLike<object>;
  doStream(options: never): PromiseLike<{ stream: object }>;
}

export interface AISDKProvider {
  languageModel(modelId: string): AISDKLanguageModel;
}

export interface StreamPart {
  type: string;
  id?: string;
  delta?: string;
  error?: unknown;
}
