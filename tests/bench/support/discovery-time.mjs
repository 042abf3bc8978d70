// Prints the time of a process's first pass over `src`. Usage: node discovery-time.mjs <discover | read>
import { readdirSync, readFileSync } from "node:fs";
import { discoverRunners } from "runners";

const PASSES = {
  discover: async () => (await discoverRunners()).size,
  read: () =>
    readdirSync("src", { recursive: true })
      .filter((name) => name.endsWith(".ts"))
      .map((name) => readFileSync(`src/${name}`, "utf8").length).length,
};

const start = performance.now();
const count = await PASSES[process.argv[2]]();
console.log(JSON.stringify({ count, milliseconds: performance.now() - start }));
