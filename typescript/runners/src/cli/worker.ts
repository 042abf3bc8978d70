// A child process that runs users' code, one request at a time, so that a spin or a crash costs only that request.
import type { ChildProcess } from "node:child_process";
import type { Request, RunnerFile } from "@runner-kit/native/types/runner";
import child from "#child";

export interface Project {
  files: RunnerFile[];
  configPath?: string;
}

export type Order = Request | ({ ask: "load" } & Project) | { ask: "stop" };
export type Reply = { value?: unknown; thrown?: string; hasCrashed?: boolean };

/** After this long, a worker that was told to stop is taken to be spinning. */
const STOP_PATIENCE_MS = 1000;

export class Worker {
  static readonly #living = new Set<Worker>();
  readonly #child: ChildProcess;
  readonly #ended: Promise<void>;
  #onReply: ((reply: Reply) => void) | undefined;
  #lastWords: Reply | undefined;
  isUsable = true;

  static async stopAll(): Promise<void> {
    await Promise.all([...Worker.#living].map((worker) => worker.stop()));
  }

  constructor() {
    this.#child = child.take();
    Worker.#living.add(this);
    this.#child.on("message", (message: { runners?: Reply } | null) => {
      if (message?.runners?.hasCrashed) void this.stop();
      if (message?.runners) this.#onReply?.(message.runners);
    });
    this.#ended = new Promise((ended) => {
      const end = (how: string): void => {
        Worker.#living.delete(this);
        this.isUsable = false;
        this.#lastWords = { thrown: `The runner's process ${how}` };
        this.#onReply?.(this.#lastWords);
        ended();
      };
      this.#child.on("exit", (code, signal) => end(signal ? `crashed with ${signal}` : `exited with code ${code}`));
      this.#child.on("error", (error) => end(`could not start: ${error.message}`));
    });
  }

  async ask(order: Order): Promise<unknown> {
    const { value, thrown } = await new Promise<Reply>((replied) => {
      this.#onReply = replied;
      if (this.#lastWords) replied(this.#lastWords);
      else this.#send(order);
    });
    if (thrown !== undefined) throw new Error(thrown);
    return value;
  }

  stop(): Promise<void> {
    if (this.isUsable) {
      this.isUsable = false;
      this.#send({ ask: "stop" });
      setTimeout(() => this.#child.kill("SIGKILL"), STOP_PATIENCE_MS).unref();
    }
    return this.#ended;
  }

  /** A closed channel is reported by the exit that follows it. */
  #send(order: Order): void {
    this.#child.send?.(order, () => {});
  }
}
