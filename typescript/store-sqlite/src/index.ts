import { AgentRunnerError } from "@agent-runner/core";
import { EngineStore, keyChecker } from "@agent-runner/core/engine-store";

export interface SqliteStoreOptions {
  /** A file, or `:memory:`. */
  path: string;
  /** Write-ahead logging. Default: true. */
  wal?: boolean;
}

const checkOptionKeys = keyChecker<SqliteStoreOptions>("the options", { path: true, wal: true });

export class SqliteStore extends EngineStore {
  constructor(options: string | SqliteStoreOptions) {
    checkOptionKeys(options);
    const { path, wal = true } = typeof options === "string" ? { path: options } : { ...options };
    super("path", path, (stores) => stores.sqlite(path, wal));
  }

  /** @deprecated Always throws: the connection is inside the engine. Open the file with a SQLite driver instead. */
  get database(): never {
    throw new AgentRunnerError(
      "STORE_ERROR",
      "SqliteStore has no `database`, since its connection is not a JavaScript object. To run your own SQL, open the same file with a driver such as better-sqlite3.",
    );
  }
}
