// Advances the engine's tasks on this thread, and answers their calls to users' code.
import { AsyncResource } from "node:async_hooks";
import native from "@runner-kit/native";
import type { Message, Thrown } from "@runner-kit/native/types/host";
import { fromJson, type JsonString, toJson } from "./json.js";
import { OpenCall } from "./open-call.js";
import { messageOf } from "./values.js";

export type StartTask<Output> = (tasks: native.Tasks) => native.TaskId<Output>;

export interface TaskHost<Request = never, Notice = never, Failure = never> {
  answer?(request: Request, call: OpenCall): unknown;
  notice?(notice: Notice): void;
  rebuild?(failure: Failure): unknown;
  describe?(thrown: unknown): Thrown;
  /** Drops the task at once, and rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Is given a way to do the same, for a caller who runs too often to pay for a signal. */
  onStart?(cancel: () => void): void;
  /** A background task does not keep Node alive. */
  isBackground?: boolean;
}

/** A map's outgrown tables keep their values until a full collection, so an ended task empties its own. */
const wakers = new Map<number, { wake?: () => void }>();
let tasks: native.Tasks | undefined;
let keepAlive: NodeJS.Timeout | undefined;
let holds = 0;

/** Keeps Node alive until the result is called. */
export function holdProcess(): () => void {
  keepAlive ??= setInterval(() => {}, 2 ** 31 - 1);
  if (holds++ === 0) keepAlive.ref();
  return () => {
    if (--holds === 0) keepAlive?.unref();
  };
}

/** Hears what a task has to tell now. The engine's own call to do so would not keep Node alive. */
export function wake(task: number): void {
  wakers.get(task)?.wake?.();
}

export function sharedTasks(): native.Tasks {
  tasks ??= new native.Tasks(wake);
  return tasks;
}

export function runTask<Output, Request = never, Notice = never, Failure = never>(
  start: StartTask<Output>,
  host: TaskHost<Request, Notice, Failure> = {},
): Promise<Output> {
  return new Promise((resolve, reject) => {
    host.signal?.throwIfAborted();
    const engine = sharedTasks();
    const task = start(engine);
    const calls = new Map<number, OpenCall>();
    const inbox: Message<Request, Notice, Output, Failure>[] = [];
    const release = host.isBackground ? undefined : holdProcess();

    function end(settle: () => void): void {
      if (!wakers.delete(task)) return;
      waker.wake = undefined;
      release?.();
      host.signal?.removeEventListener("abort", onAbort);
      for (const call of calls.values()) call.abort();
      calls.clear();
      settle();
    }

    function fail(reason: unknown): void {
      engine.cancel(task);
      end(() => reject(reason));
    }

    function onAbort(): void {
      fail(host.signal?.reason);
    }

    function reply(id: number, value: unknown, isThrown: boolean): void {
      if (!calls.has(id)) return;
      let json: JsonString<unknown>;
      try {
        json = toJson(isThrown ? (host.describe?.(value) ?? { message: messageOf(value) }) : value);
      } catch (error) {
        reply(id, error, true);
        return;
      }
      calls.delete(id);
      advance(() => engine.answer(task, id, json, isThrown));
    }

    function answer(id: number, request: Request): void {
      const call = new OpenCall();
      calls.set(id, call);
      try {
        const value = host.answer?.(request, call);
        if (!(value instanceof Promise)) reply(id, value, false);
        else
          value.then(
            (result) => reply(id, result, false),
            (error) => reply(id, error, true),
          );
      } catch (error) {
        reply(id, error, true);
      }
    }

    function handle(message: Message<Request, Notice, Output, Failure>): void {
      if ("call" in message) answer(...message.call);
      else if ("notice" in message) host.notice?.(message.notice);
      else if ("abort" in message) {
        calls.get(message.abort)?.abort();
        calls.delete(message.abort);
      } else if ("done" in message) end(() => resolve(message.done));
      else if ("failed" in message) fail(host.rebuild ? host.rebuild(message.failed) : message.failed);
      else if ("panicked" in message) fail(new Error(`The engine failed: ${message.panicked}`));
    }

    /** An answer given at once brings more messages, which wait their turn rather than deepen the stack. */
    function receive(messages: JsonString<typeof inbox> | null): void {
      const isReading = inbox.length > 0;
      for (const message of messages ? fromJson(messages) : []) {
        if ("woke" in message) void Promise.resolve(message.woke).then(wake);
        else inbox.push(message);
      }
      if (isReading) return;
      try {
        for (const message of inbox) if (waker.wake) handle(message);
      } catch (error) {
        fail(error);
      }
      inbox.length = 0;
    }

    /** A throw from the addon, such as for a result too long for a string, must not leave the promise pending. */
    function advance(step = () => engine.advance(task)): void {
      try {
        receive(step());
      } catch (error) {
        fail(error);
      }
    }

    // Users' code sees the AsyncLocalStorage of whoever started the task.
    const origin = new AsyncResource("RunnerKitTask");
    const waker: { wake?: () => void } = { wake: () => origin.runInAsyncScope(advance) };
    wakers.set(task, waker);
    host.signal?.addEventListener("abort", onAbort);
    host.onStart?.(() => fail(new Error("The task was cancelled")));
    advance();
  });
}

/** Calls a function of the addon that throws its failures as JSON. */
export function callEngine<Output, Failure>(call: () => Output, rebuild: (failure: Failure) => Error): Output {
  try {
    return call();
  } catch (error) {
    const message = messageOf(error);
    throw message.startsWith("{") ? rebuild(JSON.parse(message)) : error;
  }
}
