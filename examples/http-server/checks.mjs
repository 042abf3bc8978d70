import { z } from "zod";

// The handler pairs this with `sumsUp` by its name.
export const sumsUpInputSchema = z.object({ cents: z.array(z.int()).min(1), total: z.int() });

export async function sumsUp(ctx, { cents, total }) {
  const sum = cents.reduce((a, b) => a + b);
  ctx.log("Added the prices", { count: cents.length });
  return { name: "sums_up", status: sum === total ? "pass" : "fail", details: { sum } };
}
