import { EngineStore } from "@agent-runner/core/engine-store";

export interface SqliteStoreOptions {
  /** A file, or `:memory:`. */
  path: string;
  /** Write-ahead logging. Default: true. */
  wal?: boolean;
}

export class SqliteStore extends EngineStore {
  constructor(options: string | SqliteStoreOptions) {
    const { path, wal = true } = typeof options === "string" ? { path: options } : { ...options };
    super("path", path, (stores) => stores.sqlite(path, wal));
  }
}
