"use runner";
import { z } from "zod";

export async function echo({ region, runId }, input) {
  return { status: "pass", details: { input, region, runId } };
}

export async function fails() {
  return { status: "fail" };
}

export async function throws() {
  throw new Error("out of order");
}

export const countsInputSchema = z.object({ count: z.number().default(3) });

export async function counts(_ctx, { count }) {
  return { status: "pass", details: { count } };
}

/** Waits until the test, which is in the same process, releases it. */
export async function held({ signal }, input) {
  await new Promise((release) => process.emit("runner-held", { input, signal, release }));
  return { status: "pass" };
}
