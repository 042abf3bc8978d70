// The bundler watches only the files that it has read, so it cannot see a runner file appear.
import { setTimeout as sleep } from "node:timers/promises";
import { discoveryError, type findRunnerFiles, type SearchOptions, scanSources } from "../discovery.js";
import type { Nitro } from "./host.js";

type Discovery = ReturnType<typeof findRunnerFiles>;

const SHORTEST_PAUSE_MS = 300;
/** Keeps the search to a twentieth of the time in a large project. */
const PAUSE_PER_SEARCH_TIME = 20;

/**
 * Repeats the search, and has Nitro rebuild when its outcome is no longer the one that was built.
 * Every build passes its own discovery to the returned function.
 */
export function watchDiscovery(nitro: Nitro, search: SearchOptions): (discovery: Discovery) => Promise<void> {
  let built: string | undefined;
  let isOpen = true;
  nitro.hooks.hook("close", () => {
    isOpen = false;
  });

  async function poll(): Promise<void> {
    while (isOpen) {
      const start = performance.now();
      const current = await outcome(findQuietly(search));
      if (isOpen && current !== built) {
        built = current;
        nitro.hooks.callHook("rollup:reload");
      }
      const pause = Math.max(SHORTEST_PAUSE_MS, PAUSE_PER_SEARCH_TIME * (performance.now() - start));
      await sleep(pause, undefined, { ref: false });
    }
  }

  return async (discovery) => {
    const current = await outcome(discovery);
    const isFirstBuild = built === undefined;
    built = current;
    if (isFirstBuild) void poll();
  };
}

async function findQuietly(search: SearchOptions): Discovery {
  const found = await scanSources(search);
  if (found.errors.length) throw discoveryError(found.errors);
  return found;
}

function outcome(discovery: Discovery): Promise<string> {
  return discovery.then(({ files }) => JSON.stringify(files.map(({ path, recording }) => [path, recording])), String);
}
