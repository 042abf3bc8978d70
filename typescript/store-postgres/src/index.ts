import { EngineStore, keyChecker } from "@agent-runner/core/engine-store";

export interface PostgresStoreOptions {
  /** A `postgres://` URL. */
  connection: string;
  /** Default: `ar_`. */
  tablePrefix?: string;
  /** Runs no DDL at all. */
  skipMigration?: boolean;
}

const checkOptionKeys = keyChecker<PostgresStoreOptions>("the options", {
  connection: true,
  tablePrefix: true,
  skipMigration: true,
});

export class PostgresStore extends EngineStore {
  constructor(options: string | PostgresStoreOptions) {
    checkOptionKeys(options);
    const settings: PostgresStoreOptions = typeof options === "string" ? { connection: options } : { ...options };
    const { connection, tablePrefix = "ar_", skipMigration = false } = settings;
    super("connection", connection, (stores) => stores.postgres(connection, tablePrefix, skipMigration));
  }
}
