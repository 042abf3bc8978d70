import native from "@runner-kit/native";
import type { RetryConfig } from "@runner-kit/native/types/agent";
import { task, toJson } from "./engine.js";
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
  await task((tasks) => native.retry(tasks, toJson(config, "`config`")), { answer, signal }).catch((error: unknown) => {
    throw signal?.aborted ? new InvocationCancelledError("Retry aborted") : error;
  });
  return value as T;
}
