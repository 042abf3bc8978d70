import native from "@runner-kit/native";
import type { RetryConfig } from "@runner-kit/native/types/agent";
import { argumentJson, task } from "./engine.js";
import { InvocationCancelledError } from "./errors.js";

/** Calls `fn` until it succeeds, fails in a way that is not worth another try, or runs out of retries. */
export async function withRetry<T>(
  fn: () => T | Promise<T>,
  config: RetryConfig = {},
  signal?: AbortSignal,
): Promise<T> {
  let value: T | undefined;
  const answer = async (): Promise<void> => {
    value = await fn();
  };
  const json = argumentJson(config, "`config`");
  await task((tasks) => native.retry(tasks, json), { answer, signal }).catch((error: unknown) => {
    throw signal?.aborted ? new InvocationCancelledError("Retry aborted") : error;
  });
  return value as T;
}
