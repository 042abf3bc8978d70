// Appends turns to one session, printing each once it is stored. Usage: writer.mjs kind location name turns [padding]
import { JsonFileStore } from "@agent-runner/core";
import { PostgresStore } from "@agent-runner/store-postgres";
import { SqliteStore } from "@agent-runner/store-sqlite";

const [kind, location, name, turns, padding = 0] = process.argv.slice(2);
const store = new { JsonFileStore, SqliteStore, PostgresStore }[kind](location);
const attachments = [{ mediaType: "image/png", data: "AAAA".repeat(Number(padding)) }];
const message = (content) => ({ role: "user", content, timestamp: new Date().toISOString(), attachments });

for (let turn = 0; turn < Number(turns); turn++) {
  await store.append("shared", [message(`${name}${turn}?`), message(`${name}${turn}!`)]);
  console.log(`${name}${turn}`);
}
await store.close();
