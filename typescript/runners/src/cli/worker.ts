// A child process that runs users' code, one request at a time, so that a spin or a crash costs only that request.
import type { ChildProcess } from "node:child_process";
import type { Request, RunnerFile } from "@runner-kit/native/types/runner";
import child from "#child";
import type { Parting } from "../parting.js";

export interface Project {
  files: RunnerFile[];
  configPath?: string;
}

export type Order = Request | ({ ask: "load" } & Project) | { ask: "stop"; wantsEvidence: boolean };
export type Reply = { value?: unknown; thrown?: string; hasCrashed?: boolean };
/** A worker that is told to stop says at once whether evidence will follow, and then sends that. */
export type Farewell = { isTakingEvidence: true } | { parting?: Awaited<Parting> };
type Message = { runners?: Reply; runnersFarewell?: Farewell };

/** After this long, a worker that was told to stop is taken to be spinning. */
const STOP_PATIENCE_MS = 1000;
const EVIDENCE_PATIENCE_MS = 4000;

export class Worker {
  static readonly #living = new Set<Worker>();
  readonly #child: ChildProcess;
  readonly #ended: Promise<void>;
  #onReply: ((reply: Reply) => void) | undefined;
  #lastWords: Reply | undefined;
  #lastResort: NodeJS.Timeout | undefined;
  isUsable = true;
  /** What its runner left, once it has been stopped. */
  readonly parting: Parting;

  static async stopAll(): Promise<void> {
    await Promise.all([...Worker.#living].map((worker) => worker.stop()));
  }

  constructor() {
    this.#child = child.take();
    Worker.#living.add(this);
    this.#child.on("message", (message: Message | null) => {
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
    this.parting = new Promise((parted) => {
      this.#child.on("message", (message: Message | null) => {
        const farewell = message?.runnersFarewell;
        if (farewell && "isTakingEvidence" in farewell) this.#killAfter(EVIDENCE_PATIENCE_MS);
        else if (farewell) parted(farewell.parting);
      });
      // Unlike the exit, this comes after the last message.
      this.#child.on("disconnect", () => parted(undefined));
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

  stop(wantsEvidence = false): Promise<void> {
    if (this.isUsable) {
      this.isUsable = false;
      this.#send({ ask: "stop", wantsEvidence });
      this.#killAfter(STOP_PATIENCE_MS);
    }
    return this.#ended;
  }

  #killAfter(patienceMs: number): void {
    clearTimeout(this.#lastResort);
    this.#lastResort = setTimeout(() => this.#child.kill("SIGKILL"), patienceMs).unref();
  }

  /** A closed channel is reported by the exit that follows it. */
  #send(order: Order): void {
    this.#child.send?.(order, () => {});
  }
}
