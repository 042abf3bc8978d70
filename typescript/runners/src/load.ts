// Executes the files that discovery found.
import { statSync } from "node:fs";
import { createLoader, type Exports, forget } from "@runner-kit/internal/modules";
import type { RunnerFile } from "@runner-kit/native/types/runner";
import { type LoadedRunners, runnersOf } from "./catalog.js";
import { RunnerDiscoveryError } from "./errors.js";
import { locationOf } from "./thrown.js";

const loadedVersions = new Map<string, string>();

/** A loader under which these files export their private schemas. */
export function loaderFor(files: RunnerFile[]): (file: string) => Promise<Exports> {
  for (const { path } of files) {
    // The module cache may hold an older text, or a copy that someone else loaded without its appendix.
    const { mtimeMs, size } = statSync(path);
    if (loadedVersions.get(path) !== `${mtimeMs} ${size}`) forget(path);
    loadedVersions.set(path, `${mtimeMs} ${size}`);
  }
  return createLoader(process.cwd(), new Map(files.map(({ path, appendix }) => [path, appendix])));
}

export async function loadRunners(
  files: RunnerFile[],
  load = files.length ? loaderFor(files) : undefined,
): Promise<LoadedRunners> {
  const loaded: LoadedRunners = new Map();
  const errors: RunnerDiscoveryError["errors"] = [];
  for (const { path, runners, recording } of files) {
    try {
      // On demand, since most projects have none.
      if (recording && runners[0]) loaded.set(...(await import("./recorded.js")).recordedRunner(runners[0], { path }));
      else for (const entry of runnersOf(runners, (await load?.(path)) ?? {})) loaded.set(...entry);
    } catch (error) {
      forget(path);
      errors.push({ file: path, error, location: locationOf(error) });
    }
  }
  if (errors.length) throw new RunnerDiscoveryError(errors);
  return loaded;
}
