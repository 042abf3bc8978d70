import { AgentRunnerError } from "@agent-runner/core";
import { expect, onTestFinished } from "vitest";

export const at = (second) => new Date(Date.UTC(2031, 4, 6, 7, 8, second, 123)).toISOString();
export const range = (length) => Array.from({ length }, (_, index) => index);
export const contents = (records) => records.map(({ content }) => content);

export const CALL = { id: "c1", name: "weigh", input: { parcel: 7 }, output: { kilos: [1.5, null] }, duration: 3 };
export const PICTURE = { mediaType: "image/png", data: "iVBORw0KGgo=", name: "label.png" };

export const agent = (id, extra) => ({
  id,
  name: "Clerk",
  systemPrompt: "Sort the post.",
  model: { provider: "openai", name: "small" },
  ...extra,
});
export const message = (content, extra) => ({ role: "user", content, timestamp: at(0), ...extra });
export const entry = (contextId, content, extra) => ({
  contextId,
  agentId: "clerk",
  invocationId: "inv_1",
  content,
  createdAt: at(0),
  ...extra,
});
export const log = (id, extra) => ({
  id,
  agentId: "clerk",
  input: "in",
  output: "out",
  toolCalls: [],
  usage: { promptTokens: 5, completionTokens: 2, totalTokens: 7 },
  duration: 12,
  model: "openai/small",
  timestamp: at(0),
  ...extra,
});

/** Closes the store when the current test ends. */
export function closing(store) {
  onTestFinished(() => store.close());
  return store;
}

/** The message of the store's failure. */
export async function storeFailure(promise) {
  const error = await promise.then(
    () => "it succeeded",
    (cause) => cause,
  );
  expect(error).toBeInstanceOf(AgentRunnerError);
  expect(error.code).toBe("STORE_ERROR");
  return error.message;
}

/** Checks that a session is made of whole turns, each a `name?` followed by a `name!`, and gives the names. */
export function wholeTurns(messages) {
  const names = contents(messages.filter((_, index) => index % 2 === 0)).map((content) => content.slice(0, -1));
  expect(contents(messages)).toEqual(names.flatMap((name) => [`${name}?`, `${name}!`]));
  return names;
}
