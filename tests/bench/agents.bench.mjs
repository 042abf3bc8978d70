// CPU per invocation beside the AI SDK, engine threads included. The two sides take turns in one process.
import assert from "node:assert/strict";
import { createOpenAI } from "@ai-sdk/openai";
import { generateText, stepCountIs, streamText, tool } from "ai";
import { courierRunner, repeat, SYSTEM_PROMPT, track } from "./support/courier.mjs";
import { median } from "./support/median.mjs";
import { withModelServer } from "./support/model-server.mjs";
import { scaled } from "./support/node-process.mjs";

const IN_FLIGHT = 16;
const WARM_UPS = 2;
const WORKLOADS = [
  { title: "five-step tool loop", method: "loop", input: "5", expected: "5 steps", count: 160 },
  { title: "stream of 1,000 deltas", method: "stream", input: "1000", expected: 1000, count: 16 },
];

export default function benchmark({ runs = 5 }) {
  return withModelServer(async (baseURL) => {
    const [ours, theirs] = [runnerSide(baseURL), aiSdkSide(baseURL)];
    const rows = {};
    for (const workload of WORKLOADS) {
      const pairs = [];
      for (let run = 0; run < WARM_UPS + runs; run++)
        pairs.push([await cpu(ours, workload), await cpu(theirs, workload)]);
      const middle = (pick) => Number(median(pairs.slice(WARM_UPS).map(pick)).toFixed(2));
      rows[workload.title] = {
        "CPU (ms)": middle(([own]) => own),
        "AI SDK (ms)": middle(([, peer]) => peer),
        "times less": middle(([own, peer]) => peer / own),
      };
    }
    console.table(rows);
  });
}

async function cpu(side, { method, input, expected, count }) {
  const before = process.cpuUsage();
  await repeat(scaled(count), IN_FLIGHT, async () => assert.equal(await side[method](input), expected));
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000 / scaled(count);
}

function runnerSide(baseURL) {
  const runner = courierRunner(baseURL);
  return {
    loop: async (input) => (await runner.invoke("courier", input)).output,
    async stream(input) {
      let deltas = 0;
      for await (const { type } of runner.stream("courier", input)) if (type === "text-delta") deltas++;
      return deltas;
    },
  };
}

function aiSdkSide(baseURL) {
  const common = { model: createOpenAI({ baseURL, apiKey: "test" }).chat("gpt-4o"), system: SYSTEM_PROMPT };
  const tools = { track: tool({ description: track.description, inputSchema: track.input, execute: track.execute }) };
  return {
    loop: async (prompt) => (await generateText({ ...common, prompt, tools, stopWhen: stepCountIs(10) })).text,
    async stream(prompt) {
      let deltas = 0;
      for await (const _ of streamText({ ...common, prompt }).textStream) deltas++;
      return deltas;
    },
  };
}
