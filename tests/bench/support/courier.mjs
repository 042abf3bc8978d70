// The agent that the agent benchmarks run.
import { createRunner, defineTool } from "@agent-runner/core";
import { z } from "zod";

export const SYSTEM_PROMPT = "Track parcels.";
export const track = defineTool({
  name: "track",
  description: "Says where a parcel is",
  input: z.object({ parcel: z.string() }),
  execute: async ({ parcel }) => ({ parcel, place: "depot" }),
});

export function courierRunner(baseURL, store) {
  const runner = createRunner({ store, tools: [track], providers: { openai: { baseURL, apiKey: "test" } } });
  runner.registerAgent({
    id: "courier",
    name: "Courier",
    systemPrompt: SYSTEM_PROMPT,
    model: { provider: "openai", name: "gpt-4o" },
    tools: [{ type: "inline", name: "track" }],
  });
  return runner;
}

/** Calls `work` `total` times, with `inFlight` calls under way at once. */
export async function repeat(total, inFlight, work) {
  let started = 0;
  const worker = async () => {
    while (started++ < total) await work();
  };
  await Promise.all(Array.from({ length: inFlight }, worker));
}
