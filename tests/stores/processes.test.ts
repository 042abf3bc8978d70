import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { JsonFileStore } from "@agent-runner/core";
import { PostgresStore } from "@agent-runner/store-postgres";
import { SqliteStore } from "@agent-runner/store-sqlite";
import { afterAll, describe, expect, test } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { hasPostgres, startPostgres } from "../support/postgres.mjs";
import { startNode } from "../support/projects.ts";
import { closing, message, range, wholeTurns } from "./records.ts";

const postgres = hasPostgres() ? await startPostgres() : undefined;
afterAll(() => postgres?.destroy());

for (const [Store, newLocation] of [
  [JsonFileStore, () => tempFolder()],
  [SqliteStore, () => join(tempFolder(), "shared.db")],
  [PostgresStore, () => postgres.database()],
]) {
  describe.skipIf(Store === PostgresStore && !postgres)(Store.name, () => {
    const startWriter = (...args) => startNode(import.meta.dirname, ["writer.mjs", Store.name, ...args]);

    test("processes that start together on nothing lose no turn", async () => {
      const [location, names] = [await newLocation(), ["a", "b", "c"]];
      const writers = await Promise.all(names.map((name) => startWriter(location, name, "30").exited));
      expect(writers).toMatchObject(names.map(() => ({ code: 0, stderr: "" })));
      const turns = wholeTurns(await closing(new Store(location)).getMessages("shared"));
      for (const name of names) {
        expect(turns.filter((turn) => turn.startsWith(name))).toEqual(range(30).map((turn) => name + turn));
      }
    });

    test("a killed writer leaves whole turns, all that it acknowledged, and no lock", async () => {
      const location = await newLocation();
      const acknowledged = [];
      for (const delay of [3, 17, 40]) {
        const { child, exited } = startWriter(location, `after${delay}-`, "Infinity", "25000");
        await Promise.race([once(child.stdout, "data"), exited]);
        await sleep(delay);
        child.kill("SIGKILL");
        const { signal, stdout, stderr } = await exited;
        expect(signal, stderr).toBe("SIGKILL");
        acknowledged.push(...stdout.trim().split("\n"));
      }
      const store = closing(new Store(location));
      await store.append("shared", [message("last?"), message("last!")]);
      expect(wholeTurns(await store.getMessages("shared"))).toEqual(expect.arrayContaining([...acknowledged, "last"]));
      expect(await store.listSessions()).toHaveLength(1);
    });
  });
}
