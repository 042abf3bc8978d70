// What is stored, and what the caller hears, when a store fails or hangs.
import { once } from "node:events";
import { createRunner, InvocationCancelledError, MemoryStore } from "@agent-runner/core";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { never, rejection, scripted } from "../support/scripted-model.ts";

const TURN = { sessionId: "s", contextIds: ["x", "y"] };
const full = () => Promise.reject(new Error("disk full"));
const sharing = (config) => scripted(["ok"], { agent: { contextWrite: true }, ...config }).runner;

function warnings() {
  const emit = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
  onTestFinished(() => emit.mockRestore());
  return () => emit.mock.calls.map(([message]) => message);
}

describe("a failed run leaves nothing behind", () => {
  test.each([
    ["the first bucket", "addContext", "x"],
    ["the second bucket", "addContext", "y"],
    ["the session", "append", "s"],
  ])("when %s cannot be written", async (_, method, failingId) => {
    const store = new MemoryStore();
    await store.addContext("x", { agentId: "b", invocationId: "earlier", content: "kept" });
    const write = store[method].bind(store);
    store[method] = (id, ...rest) => (id === failingId ? full() : write(id, ...rest));

    await expect(sharing({ store }).invoke("a", "hi", TURN)).rejects.toMatchObject({ code: "STORE_ERROR" });
    expect(await store.getMessages("s")).toEqual([]);
    expect(await store.getContext("x")).toMatchObject([{ content: "kept" }]);
    expect(await store.getContext("y")).toEqual([]);
    expect(await store.getLogs()).toMatchObject([{ error: expect.stringContaining("disk full") }]);
  });

  test("or names the bucket, if its store cannot remove an entry", async () => {
    const warned = warnings();
    const contextStore = { getContext: async () => [], addContext: async () => {} };
    const runner = sharing({ contextStore, sessionStore: { getMessages: async () => [], append: full } });
    await expect(runner.invoke("a", "hi", { ...TURN, contextIds: ["x"] })).rejects.toThrow("disk full");
    expect(warned()).toEqual([expect.stringMatching(/Bucket "x" keeps.*removeContext/)]);
  });
});

test("a log that cannot be written is a warning, and the answer stands", async () => {
  const warned = warnings();
  const { output, invocationId } = await sharing({ logStore: { log: full } }).invoke("a", "hi");
  expect(output).toBe("ok");
  expect(warned()).toEqual([expect.stringMatching(`${invocationId} was not written.*disk full`)]);
});

describe("a store that hangs", () => {
  function hangingIn(method) {
    const [store, controller] = [new MemoryStore(), new AbortController()];
    store[method] = () => {
      setImmediate(() => controller.abort());
      return never();
    };
    return { runner: sharing({ store }), store, signal: controller.signal };
  }

  test.each(["getMessages", "getContext", "addContext", "append"])("in %s gives way to the signal", async (method) => {
    const { runner, store, signal } = hangingIn(method);
    await expect(runner.invoke("a", "hi", { ...TURN, signal })).rejects.toThrow(InvocationCancelledError);
    expect(await MemoryStore.prototype.getContext.call(store, "x")).toEqual([]);
  });

  test("in getAgent gives way to an eval's signal", async () => {
    const { runner, signal } = hangingIn("getAgent");
    await expect(runner.eval("stored", { signal })).rejects.toThrow(InvocationCancelledError);
  });

  test.concurrent("in log does not hold back an answer that is saved", async () => {
    const { runner } = hangingIn("log");
    expect((await runner.invoke("a", "hi", TURN)).output).toBe("ok");
  });

  test.concurrent("in append does not block shutdown, which fails the run", async () => {
    const { runner, signal } = hangingIn("append");
    const failure = rejection(runner.invoke("a", "hi", TURN));
    await once(signal, "abort");
    await runner.shutdown();
    expect(await failure).toMatchObject({ code: "STORE_ERROR", message: expect.stringContaining("shut down") });
  });

  test.concurrent("in close does not block shutdown", async () => {
    const close = vi.fn(never);
    await createRunner({ logStore: { close } }).shutdown();
    expect(close).toHaveBeenCalledOnce();
  });
});
