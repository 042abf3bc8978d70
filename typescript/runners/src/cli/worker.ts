// A child process that runs users' code, one request at a time, so that a spin or a crash costs only that request.
import type { ChildProcess } from "node:child_process";
import type { Request, RunnerFile } from "@runner-kit/native/types/runner";
import child from "#child";
import type { LateEvidence } from "../late-evidence.js";

export interface Project {
  files: RunnerFile[];
  configPath?: string;
}

export type Order = Request | ({ ask: "load" } & Project) | { ask: "stop"; wantsEvidence: boolean };
export type Reply = { value?: unknown; thrown?: string; hasCrashed?: boolean };
/** A worker that is told to stop says at once whether evidence will follow, and then sends that. */
export type StopReply = { isTakingEvidence: true } | { lateEvidence?: Awaited<LateEvidence> };
type Message = { runners?: Reply; runnersStopReply?: StopReply };

/** After this long, a worker that was told to stop is taken to be spinning. */
const STOP_TIMEOUT_MS = 1000;
const EVIDENCE_TIMEOUT_MS = 4000;

export class Worker {
  static readonly #living = new Set<Worker>();
  readonly #child: ChildProcess;
  readonly #ended: Promise<void>;
  #onReply: ((reply: Reply) => void) | undefined;
  #exitReply: Reply | undefined;
  #killTimer: NodeJS.Timeout | undefined;
  isUsable = true;
  isBusy = false;
  /** What its runner left, once it has been stopped. */
  readonly lateEvidence: LateEvidence;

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
        this.#exitReply = { thrown: `The runner's process ${how}` };
        this.#onReply?.(this.#exitReply);
        ended();
      };
      this.#child.on("exit", (code, signal) => end(signal ? `crashed with ${signal}` : `exited with code ${code}`));
      this.#child.on("error", (error) => end(`could not start: ${error.message}`));
    });
    this.lateEvidence = new Promise((resolve) => {
      this.#child.on("message", (message: Message | null) => {
        const stopReply = message?.runnersStopReply;
        if (stopReply && "isTakingEvidence" in stopReply) this.#killAfter(EVIDENCE_TIMEOUT_MS);
        else if (stopReply) resolve(stopReply.lateEvidence);
      });
      // Unlike the exit, this comes after the last message.
      this.#child.on("disconnect", () => resolve(undefined));
    });
  }

  async ask<Answer>(order: Order): Promise<Answer> {
    this.isBusy = true;
    const { value, thrown } = await new Promise<Reply>((replied) => {
      this.#onReply = replied;
      if (this.#exitReply) replied(this.#exitReply);
      else this.#send(order);
    });
    this.isBusy = false;
    if (thrown !== undefined) throw new Error(thrown);
    return value as Answer;
  }

  stop(wantsEvidence = false): Promise<void> {
    if (this.isUsable) {
      this.isUsable = false;
      this.#send({ ask: "stop", wantsEvidence });
      this.#killAfter(STOP_TIMEOUT_MS);
    }
    return this.#ended;
  }

  #killAfter(delayMs: number): void {
    clearTimeout(this.#killTimer);
    this.#killTimer = setTimeout(() => this.#child.kill("SIGKILL"), delayMs).unref();
  }

  /** A closed channel is reported by the exit that follows it. */
  #send(order: Order): void {
    this.#child.send?.(order, () => {});
  }
}
