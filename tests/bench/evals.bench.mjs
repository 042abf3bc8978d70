// An eval against a slow model should take at most 1.3 times what the model's delays alone would.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { courierRunner } from "./support/courier.mjs";
import { median } from "./support/median.mjs";
import { scaled } from "./support/node-process.mjs";

const [CASES, CONCURRENCY, DELAY_MS] = [scaled(200), 20, 100];
const IDEAL_MS = Math.ceil(CASES / CONCURRENCY) * DELAY_MS;
const REPLY = JSON.stringify({
  choices: [{ index: 0, message: { role: "assistant", content: "Due in 2 days" }, finish_reason: "stop" }],
  usage: { prompt_tokens: 20, completion_tokens: 5, total_tokens: 25 },
});

function answerLate(request, response) {
  request.resume();
  setTimeout(() => response.setHeader("content-type", "application/json").end(REPLY), DELAY_MS);
}

export default async function benchmark({ runs = 5 }) {
  const server = createServer(answerLate).listen(0, "127.0.0.1");
  await once(server, "listening");
  const runner = courierRunner(`http://127.0.0.1:${server.address().port}/v1`);
  const assertions = [
    { type: "contains", value: "due" },
    { type: "regex", value: "\\d+ days" },
  ];
  const testCases = Array.from({ length: CASES }, (_, at) => ({ input: `Parcel ${at}`, assertions }));
  const times = [];
  try {
    while (times.length < runs) {
      const start = performance.now();
      const { summary } = await runner.eval("courier", { testCases, concurrency: CONCURRENCY });
      times.push(performance.now() - start);
      assert.equal(summary.passed, CASES);
    }
  } finally {
    await runner.shutdown();
    server.close().closeAllConnections();
  }
  const time = median(times);
  const row = { "median (ms)": Math.round(time), "ideal (ms)": IDEAL_MS, ratio: Number((time / IDEAL_MS).toFixed(2)) };
  console.table({ [`${CASES} cases, ${CONCURRENCY} at a time`]: row });
}
