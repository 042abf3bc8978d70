// Prints the process's memory after each fifth of many invocations. Usage: invocation-memory.mjs baseURL total
import assert from "node:assert/strict";
import { courierRunner, repeat } from "./courier.mjs";

const [baseURL, total] = process.argv.slice(2);
const batch = Math.ceil(Number(total) / 5);
const runner = courierRunner(baseURL);
const mebibytes = (bytes) => Number((bytes / 2 ** 20).toFixed(1));

const rows = {};
for (let round = 1; round <= 5; round++) {
  await repeat(batch, 32, async () => assert.equal((await runner.invoke("courier", "2")).output, "2 steps"));
  globalThis.gc();
  const { rss, heapUsed } = process.memoryUsage();
  rows[round * batch] = { "resident (MiB)": mebibytes(rss), "heap (MiB)": mebibytes(heapUsed) };
}
console.log(JSON.stringify(rows));
