import type { Runner } from "runners";
import { z } from "zod";

// Neither schema is exported: the runner's type is the only link to them.
const Visit = z.object({ url: z.string().url(), visitor: z.string().default("stranger") });
const Greeting = z.object({ text: z.string() });

export const greeting: Runner<z.infer<typeof Visit>, z.infer<typeof Greeting>> = async (ctx, input) => {
  "use runner";
  ctx.log("Greeting", { region: ctx.region, runId: ctx.runId });
  return { name: "greets_visitor", status: "pass", details: { text: `Hello, ${input?.visitor}` } };
};
