// Memory and leftovers over a long life. Memory should stay level, with no context, timer or handle left.
import assert from "node:assert/strict";
import { serveShop } from "../../examples/shop/server.mjs";
import { inProject, measureIn, scaled } from "./support/node-process.mjs";

const WORKLOADS = [
  ["No-op requests", "requests", 100_000],
  ["Browser checks for a trusted caller", "browser", 500],
  ["Browser checks for a stranger", "guarded", 500],
];

export default async function benchmark() {
  const shop = await serveShop();
  try {
    for (const [title, workload, count] of WORKLOADS) {
      const rows = await inProject({}, (cwd) => measureIn(cwd, "leftovers.mjs", workload, scaled(count), shop.url));
      console.log(title);
      console.table(rows);
      const { contexts, timers, handles } = Object.values(rows).at(-1);
      assert.deepEqual({ contexts, timers, handles }, { contexts: 0, timers: 0, handles: 0 });
    }
  } finally {
    shop.close();
  }
}
