import { resolve } from "node:path";
import { EngineStore } from "./engine-store.js";

/** Keeps the newest 10,000 logs. */
export class MemoryStore extends EngineStore {
  constructor() {
    super("memory", "memory", (stores) => stores.memory());
  }
}

/** One JSON file for each record, under `dir`. */
export class JsonFileStore extends EngineStore {
  readonly dir: string;

  constructor(dir: string) {
    super("dir", dir, (stores) => stores.jsonFiles(resolve(dir)));
    this.dir = resolve(dir);
  }
}
