// A project's runners, in worker processes. The engine chooses the worker for each request.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { fromJson, type JsonString } from "@runner-kit/internal/json";
import type { OpenCall } from "@runner-kit/internal/open-call";
import { callEngine } from "@runner-kit/internal/task";
import { messageOf } from "@runner-kit/internal/values";
import native from "@runner-kit/native";
import type { Config, Request, RunnerFile } from "@runner-kit/native/types/runner";
import { type Catalog, listingOf } from "../catalog.js";
import type { RunnersConfig } from "../config.js";
import { findRunnerFiles } from "../discovery.js";
import { RunnerConfigError } from "../errors.js";
import { keepLateEvidence, lateEvidenceOf } from "../late-evidence.js";
import type { OrchestratorOptions } from "../orchestrator/handler.js";
import { monitoringOf } from "../orchestrator/monitoring.js";
import { rebuild } from "../rebuild-error.js";
import { type Project, Worker } from "./worker.js";

const CONFIG_FILES = ["ts", "mts", "js", "mjs"].map((extension) => `runners.config.${extension}`);
const LOAD_TIMEOUT_MS = 120_000;

export interface OpenProject {
  files: RunnerFile[];
  patterns: string[];
  config: JsonString<Config>;
  catalog: Catalog;
}

export function orchestratorOptionsOf(json: JsonString<Config>): OrchestratorOptions {
  const config = fromJson(json) as RunnersConfig;
  return { ...monitoringOf(config), runners: config.regions, url: config.url, timeout: config.timeout };
}

export function findConfig(given: string | undefined): string | undefined {
  if (given !== undefined && !existsSync(given)) throw new RunnerConfigError(`The config file ${given} does not exist`);
  const path = given ?? CONFIG_FILES.find((file) => existsSync(file));
  return path && resolve(path);
}

/** Discovers and loads everything once, so that a broken file stops the command before any runner starts. */
export async function openProject(configFlag?: string, maxWorkers?: number): Promise<OpenProject> {
  const configPath = findConfig(configFlag);
  // It boots while the sources are read.
  const first = new Worker();
  const { files, patterns } = await findRunnerFiles({});
  const config = await load(first, { files, configPath });
  callEngine(
    () => native.checkConfig(config),
    (failure: Parameters<typeof rebuild>[0]) => new RunnerConfigError(`${configPath}: ${messageOf(rebuild(failure))}`),
  );
  const workers = [first];
  const catalog: Catalog = (request, call) => answer({ files, configPath }, workers, request, call);
  catalog.workers = new native.WorkerPool(maxWorkers);
  return { files, patterns, config, catalog };
}

async function load(worker: Worker, project: Project): Promise<JsonString<Config>> {
  const deadline = setTimeout(() => worker.stop(), LOAD_TIMEOUT_MS);
  try {
    return await worker.ask<JsonString<Config>>({ ask: "load", ...project });
  } catch (error) {
    const hasEnded = !worker.isUsable;
    void worker.stop();
    const paths = [...project.files.map(({ path }) => path), project.configPath ?? []].flat();
    throw hasEnded ? new Error(`${messageOf(error)}, while loading ${paths.join(", ")}`) : error;
  } finally {
    clearTimeout(deadline);
  }
}

async function answer(project: Project, workers: Worker[], request: Request, call: OpenCall): Promise<unknown> {
  if (request.ask === "evidence") return lateEvidenceOf(request.id);
  if (request.ask === "listing") return listingOf(project.files.flatMap((file) => file.runners));

  const number = (request.ask === "run" ? request.call : request).worker ?? 0;
  const known = workers[number];
  // One that is still busy belongs to an aborted call, which is about to stop it.
  const worker = known?.isUsable && !known.isBusy ? known : new Worker();
  workers[number] = worker;
  // What an aborted runner left behind is unknown, so its process is not used again.
  call.onAbort = () => {
    if (request.ask === "run") keepLateEvidence(request.call.id, worker.lateEvidence);
    void worker.stop(request.ask === "run");
  };
  if (worker !== known) await load(worker, project);
  return request.ask === "prepare" ? null : worker.ask(request);
}
