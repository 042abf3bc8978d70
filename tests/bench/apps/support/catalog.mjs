// Reads the apps and their flows from disk.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";

const APPS = join(import.meta.dirname, "..");
const DEFAULT_PACE_MS = 700;
export const GROUPS = ["tuned", "held-out"];

function readFlow(app, file) {
  const lines = readFileSync(join(app.folder, "flows", file), "utf8")
    .trim()
    .split("\n");
  const [head, ...commands] = lines.map((line) => JSON.parse(line));
  return { pace_ms: DEFAULT_PACE_MS, ...head, id: `${app.name}/${basename(file, ".jsonl")}`, app, commands };
}

export function readApps() {
  const names = readdirSync(APPS).filter((name) => existsSync(join(APPS, name, "flows")));
  return names.sort().map((name) => {
    const folder = join(APPS, name);
    const app = { ...JSON.parse(readFileSync(join(folder, "app.json"), "utf8")), name, folder };
    const files = readdirSync(join(folder, "flows")).sort();
    return { ...app, flows: files.map((file) => readFlow(app, file)) };
  });
}
