// A ModelProvider that follows a script, and a runner built around one.
import { createRunner, defineTool } from "@agent-runner/core";
import { z } from "zod";

export const MODEL = { provider: "scripted", name: "m" };
export const USAGE = { promptTokens: 3, completionTokens: 2, totalTokens: 5 };
export const QUICK_RETRY = { initialDelayMs: 1 };

/**
 * Each call takes the next reply, and the last one repeats. A reply is text, a partial GenerateTextResult, an Error to
 * throw, or a function of the call's options that gives one of those. `requests` holds every call's options.
 */
export class ScriptedModel {
  requests = [];

  constructor(...replies) {
    this.replies = replies;
  }

  async generateText(options) {
    const next = this.replies[Math.min(this.requests.push(options), this.replies.length) - 1];
    const reply = typeof next === "function" ? await next(options) : next;
    if (reply instanceof Error) throw reply;
    const finishReason = reply.toolCalls ? "tool-calls" : "stop";
    return { text: "", usage: USAGE, finishReason, ...(typeof reply === "string" ? { text: reply } : reply) };
  }
}

/** Also streams: word by word, or a reply's own `pieces`, in which an Error is thrown and a promise awaited. */
export class StreamingModel extends ScriptedModel {
  async streamText(options) {
    const { pieces, ...result } = await this.generateText(options);
    async function* textStream() {
      for (const piece of pieces ?? result.text.split(/(?<= )/)) {
        if (piece instanceof Error) throw piece;
        yield piece;
      }
    }
    return {
      textStream: textStream(),
      toolCalls: Promise.resolve(result.toolCalls ?? []),
      usage: Promise.resolve(result.usage),
      finishReason: Promise.resolve(result.finishReason),
      toResult: async () => result,
    };
  }
}

/** A reply that asks for tools, each a name or `[name, args]`. Their ids are `c1`, `c2` and so on. */
export function calling(...calls) {
  const pairs = calls.map((call) => (typeof call === "string" ? [call, {}] : call));
  return { toolCalls: pairs.map(([name, args], at) => ({ id: `c${at + 1}`, name, args })) };
}

export function agent(id, fields = {}) {
  return { id, name: `Agent ${id}`, systemPrompt: `You are ${id}.`, model: MODEL, ...fields };
}

export function tool(name, execute, fields = {}) {
  return defineTool({ name, description: `Runs ${name}`, input: z.object({}), execute, ...fields });
}

export const inline = (tools = []) => tools.map(({ name }) => ({ type: "inline", name }));

/** A runner with the agent `a`, which has every tool of the config. `agent` adds to its definition. */
export function scripted(replies, { agent: fields = {}, Model = ScriptedModel, ...config } = {}) {
  const model = new Model(...replies);
  const runner = createRunner({ modelProvider: model, retry: QUICK_RETRY, ...config });
  runner.registerAgent(agent("a", { tools: inline(config.tools), ...fields }));
  return { runner, model, requests: model.requests };
}

export const never = () => new Promise(() => {});
export const failing = (message, fields = {}) => Object.assign(new Error(message), fields);

/** What the promise rejects with. */
export function rejection(promise) {
  return promise.then(
    (value) => Promise.reject(new Error(`Expected a rejection, not ${JSON.stringify(value)}`)),
    (error) => error,
  );
}

export async function collect(iterable, into = []) {
  for await (const item of iterable) into.push(item);
  return into;
}

/** A user's own store, with only the methods that 0.1.0 asked for. */
export function withOnlyFirstMethods(store) {
  const methods = `getAgent listAgents putAgent deleteAgent getMessages append deleteSession listSessions getContext
    addContext clearContext log getLogs getLog`.split(/\s+/);
  return Object.fromEntries(methods.map((method) => [method, store[method].bind(store)]));
}
