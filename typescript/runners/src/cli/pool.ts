// A project's runners, spread over worker processes.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { OpenCall } from "@runner-kit/internal/open-call";
import { callEngine } from "@runner-kit/internal/task";
import { messageOf } from "@runner-kit/internal/values";
import native from "@runner-kit/native";
import type { Listing, Request, RunnerFile } from "@runner-kit/native/types/runner";
import type { Catalog } from "../catalog.js";
import { findRunnerFiles } from "../discovery.js";
import { RunnerConfigError } from "../errors.js";
import { keepParting, partingOf } from "../parting.js";
import { rebuild } from "../rebuild-error.js";
import { type Project, Worker } from "./worker.js";

const CONFIG_FILES = ["ts", "mts", "js", "mjs"].map((extension) => `runners.config.${extension}`);
const LOAD_PATIENCE_MS = 120_000;
/** A run follows its `prepare` at once. One that is cancelled in between is never heard of, so reservations lapse. */
const RESERVATION_MS = 1000;

export interface OpenProject {
  files: RunnerFile[];
  patterns: string[];
  /** JSON. */
  config: string;
  catalog: Catalog;
}

function findConfig(given: string | undefined): string | undefined {
  if (given !== undefined && !existsSync(given)) throw new RunnerConfigError(`The config file ${given} does not exist`);
  const path = given ?? CONFIG_FILES.find((file) => existsSync(file));
  return path && resolve(path);
}

/** Discovers and loads everything once, so that a broken file stops the command before any runner starts. */
export async function openProject(configFlag: string | undefined, maxWorkers: number): Promise<OpenProject> {
  const configPath = findConfig(configFlag);
  // It boots while the sources are read.
  const first = new Worker();
  const { files, patterns } = await findRunnerFiles({});
  const config = await load(first, { files, configPath });
  callEngine(
    () => native.checkConfig(config),
    (failure: Parameters<typeof rebuild>[0]) => new RunnerConfigError(`${configPath}: ${messageOf(rebuild(failure))}`),
  );
  const pool = new Pool({ files, configPath }, first, maxWorkers);
  return { files, patterns, config, catalog: (request, call) => pool.answer(request, call) };
}

async function load(worker: Worker, project: Project): Promise<string> {
  const deadline = setTimeout(() => worker.stop(), LOAD_PATIENCE_MS);
  try {
    return (await worker.ask({ ask: "load", ...project })) as string;
  } catch (error) {
    const hasEnded = !worker.isUsable;
    void worker.stop();
    const paths = [...project.files.map(({ path }) => path), project.configPath ?? []].flat();
    throw hasEnded ? new Error(`${messageOf(error)}, while loading ${paths.join(", ")}`) : error;
  } finally {
    clearTimeout(deadline);
  }
}

class Pool {
  readonly #idle: Worker[];
  readonly #reserved: { worker: Worker; lapse: NodeJS.Timeout }[] = [];
  readonly #waiting: (() => void)[] = [];
  #busy = 0;

  constructor(
    private readonly project: Project,
    first: Worker,
    private readonly maxWorkers: number,
  ) {
    this.#idle = [first];
  }

  answer(request: Request, call: OpenCall): unknown {
    if (request.ask === "listing") {
      const names = this.project.files.flatMap(({ runners }) => runners.map(({ name }) => name));
      const privateNames = this.project.files.flatMap(({ runners }) =>
        runners.flatMap((it) => (it.isPrivate ? it.name : [])),
      );
      return { names, privateNames, needsPreparing: true } satisfies Listing;
    }
    if (request.ask === "parting") return partingOf(request.id);
    return request.ask === "prepare" ? this.#reserve(call) : this.#forward(request, call);
  }

  /** Sets a loaded worker aside for the next run, whose timer has not started yet. */
  async #reserve(call: OpenCall): Promise<void> {
    const worker = await this.#take();
    if (call.signal.aborted) return this.#giveBack(worker);
    // Reservations are claimed and lapse in the order made.
    const lapse = setTimeout(() => this.#giveBack(this.#reserved.shift()?.worker), RESERVATION_MS).unref();
    this.#reserved.push({ worker, lapse });
  }

  #claim(): Worker | undefined {
    const reservation = this.#reserved.shift();
    if (!reservation) return undefined;
    clearTimeout(reservation.lapse);
    if (reservation.worker.isUsable) return reservation.worker;
    this.#giveBack(reservation.worker);
    return undefined;
  }

  async #forward(request: Request, call: OpenCall): Promise<unknown> {
    const worker = (request.ask === "run" && this.#claim()) || (await this.#take());
    try {
      if (call.signal.aborted) return null;
      // What an aborted runner left behind is unknown, so its process is not used again.
      call.onAbort = () => {
        if (request.ask === "run") keepParting(request.call.id, worker.parting);
        void worker.stop(request.ask === "run");
      };
      return await worker.ask(request);
    } finally {
      this.#giveBack(worker);
    }
  }

  async #take(): Promise<Worker> {
    while (this.#busy >= this.maxWorkers) await new Promise<void>((free) => this.#waiting.push(free));
    this.#busy++;
    for (let idle = this.#idle.pop(); idle; idle = this.#idle.pop()) if (idle.isUsable) return idle;
    try {
      const worker = new Worker();
      await load(worker, this.project);
      return worker;
    } catch (error) {
      this.#giveBack();
      throw error;
    }
  }

  #giveBack(worker?: Worker): void {
    if (worker?.isUsable) this.#idle.push(worker);
    this.#busy--;
    this.#waiting.shift()?.();
  }
}
