// What the engine is told of a package's error. The error itself is dropped, since it holds the address and the request.
import { messageOf } from "@runner-kit/internal/values";
import { statusOf } from "../errors.js";
import type { AISDKLanguageModel } from "./types.js";

const BROKEN_CONNECTION = /^(ECONNRESET|ECONNREFUSED|ETIMEDOUT|EPIPE|UND_ERR_(SOCKET|\w+_TIMEOUT))$/;

/** Where the official packages keep their keys. One that must fetch a token is not asked to. */
function headerValues(model: AISDKLanguageModel | undefined): string[] {
  try {
    const { headers } = Object(Object(model).config);
    const given = typeof headers === "function" && headers.constructor === Function ? headers() : headers;
    Promise.resolve(given).catch(() => {});
    const isPublic = (name: string): boolean => /^(user-agent|.*-version|.*-beta)$/i.test(name);
    return Object.entries(given ?? {}).flatMap(([name, value]) =>
      typeof value === "string" && !isPublic(name) ? value : [],
    );
  } catch {
    return [];
  }
}

export function describeFailure(thrown: unknown, model: AISDKLanguageModel | undefined): object {
  const { isRetryable, responseHeaders, cause, code, type, error: inner } = Object(thrown);
  const isBroken = [code, cause?.code, cause?.cause?.code].some((it) => BROKEN_CONNECTION.test(it));
  const status = statusOf(thrown);
  const headers = ["retry-after", "retry-after-ms", "x-should-retry"].map((name) => [name, responseHeaders?.[name]]);
  // In a stream, a package passes the vendor's error on as it came.
  const message = [Object(thrown).message, inner?.message].find((it) => typeof it === "string") ?? messageOf(thrown);
  return {
    error: { message, type: inner?.type ?? type, code },
    status: status !== undefined && status >= 300 && status < 600 ? status : undefined,
    isRetryable: isBroken || (typeof isRetryable === "boolean" ? isRetryable : undefined),
    headers: Object.fromEntries(headers.filter(([, value]) => typeof value === "string")),
    secrets: headerValues(model),
  };
}
