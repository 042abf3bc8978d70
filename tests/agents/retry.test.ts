import { InvocationCancelledError, ModelError, RetryExhaustedError, withRetry } from "@agent-runner/core";
import { expect, test, vi } from "vitest";
import { calling, failing, MODEL, QUICK_RETRY, rejection, scripted, tool } from "../support/scripted-model.ts";

const busy = failing("busy", { status: 503 });
const throwing = (error) => vi.fn(() => Promise.reject(error));
/** Longer than any test may take. */
const ENDLESS = { initialDelayMs: 1e6, maxDelayMs: 1e6 };

test.each([
  ...[408, 409, 429, 500, 502, 503, 504, 520, 524, 529].map((status) => ["failed", { status }]),
  ["failed", { statusCode: 429 }],
  ["failed", { statusCode: 400, responseHeaders: { "x-should-retry": "true" } }],
  ["failed", { code: "ECONNRESET" }],
  ...["Rate Limit hit", "TOO MANY REQUESTS", "econnrefused", "ETIMEDOUT", "socket hang up", "HTTP 502."].map((it) => [
    it,
    {},
  ]),
])("%j with %j is tried three times", async (message, fields) => {
  const cause = failing(message, fields);
  const attempt = throwing(cause);
  const error = await rejection(withRetry(attempt, QUICK_RETRY));
  expect(error).toBeInstanceOf(RetryExhaustedError);
  expect(error.cause).toBe(cause);
  expect([error.attempts, attempt.mock.calls.length]).toEqual([3, 3]);
});

test.each([
  [failing("rate limit 429", { status: 400 }), {}],
  [failing("order 15003 or x500"), {}],
  [failing("busy", { status: 503, headers: new Headers({ "x-should-retry": "false" }) }), {}],
  [failing("busy", { status: 503, headers: { "x-should-retry": "true" } }), { retryableStatuses: [418] }],
  ["plain text", {}],
  [undefined, {}],
  [busy, { maxRetries: 0 }],
  [busy, { retryableStatuses: [418] }],
])("%o under %j is rethrown at once", async (error, config) => {
  const attempt = throwing(error);
  expect(await rejection(withRetry(attempt, config))).toBe(error);
  expect(attempt).toHaveBeenCalledOnce();
});

test("waits grow, and the value comes back as it is", async () => {
  const [value, times] = [new Map(), []];
  const attempt = () => (times.push(performance.now()) < 4 ? Promise.reject(failing("x", { status: 418 })) : value);
  const config = { maxRetries: 3, initialDelayMs: 10, backoffMultiplier: 3, retryableStatuses: [418] };
  expect(await withRetry(attempt, config)).toBe(value);
  for (const [at, wait] of [10, 30, 90].entries()) expect(times[at + 1] - times[at]).toBeGreaterThan(wait - 2);
});

test.each([
  [{}, { ...ENDLESS, maxDelayMs: 1 }, 3],
  [{ "retry-after-ms": "1" }, ENDLESS, 3],
  [new Headers({ "Retry-After": "0" }), ENDLESS, 3],
  [{ "retry-after": new Date(0).toUTCString() }, ENDLESS, 3],
  [{ "retry-after": "61" }, QUICK_RETRY, 1],
])("the headers %o under %j allow %i attempts", async (headers, config, attempts) => {
  const running = withRetry(throwing(failing("busy", { status: 429, headers })), config);
  await expect(running).rejects.toMatchObject({ name: "RetryExhaustedError", attempts });
});

test.each([0, 1])("aborting after %i attempts ends the retries", async (attempts) => {
  const attempt = throwing(busy);
  const error = await rejection(withRetry(attempt, ENDLESS, attempts ? AbortSignal.timeout(20) : AbortSignal.abort()));
  expect(error).toBeInstanceOf(InvocationCancelledError);
  expect(error.message).toContain("Retry aborted");
  expect(attempt).toHaveBeenCalledTimes(attempts);
});

test("the runner retries one model call, and never a tool", async () => {
  const execute = throwing(busy);
  const { runner, requests } = scripted([calling("t"), busy, busy, "ok"], { tools: [tool("t", execute)] });
  expect(await runner.invoke("a", "hi")).toMatchObject({ output: "ok", usage: { totalTokens: 10 } });
  expect(execute).toHaveBeenCalledOnce();
  expect(requests.map(({ messages }) => messages.length)).toEqual([2, 4, 4, 4]);
});

test("a provider's foreign error is wrapped, and its own ModelError is not", async () => {
  const fail = (error) => rejection(scripted([error]).runner.invoke("a", "hi"));
  const [cause, own] = [failing("no", { status: 401 }), new ModelError("p", "m", "no")];
  expect(await fail(cause)).toMatchObject({ name: "ModelError", provider: "scripted", model: "m", status: 401, cause });
  expect(await fail(own)).toBe(own);
  expect(await fail(busy)).toMatchObject({ attempts: 3, cause: { name: "ModelError", cause: busy } });
});

const fallbackModels = ["second", "third"].map((name) => ({ ...MODEL, name }));

test("fallbacks are tried in order once retries are spent, and the one that answers is kept and named", async () => {
  const replies = [busy, busy, busy, failing("no", { status: 401 }), calling("t"), "ok"];
  const { runner, requests } = scripted(replies, { agent: { fallbackModels }, defaults: { maxTokens: 9 } });
  expect((await runner.invoke("a", "hi")).model).toBe("scripted/third");
  expect(requests.map(({ model }) => model.name)).toEqual(["m", "m", "m", "second", "third", "third"]);
  expect(requests.at(-1).model.maxTokens).toBe(9);
  expect(await runner.logs.getLogs()).toMatchObject([{ model: "scripted/third" }]);
  expect((await runner.invoke("a", "again")).model).toBe("scripted/m");
});

test("when every model fails, the last failure is reported", async () => {
  const { runner, requests } = scripted([busy], { agent: { fallbackModels } });
  await expect(runner.invoke("a", "hi")).rejects.toMatchObject({ attempts: 3, cause: { model: "third" } });
  expect(requests).toHaveLength(9);
});
