import type { Runner } from "runners";
import { z } from "zod";

const Visit = z.object({ url: z.url() });
const CURRENCIES: Record<string, string> = { eu: "€", us: "$" };

export const isUp: Runner<typeof Visit> = async (ctx, input) => {
  "use runner";
  const response = await fetch(input?.url ?? "", { signal: ctx.signal });
  return { name: "is_up", status: response.ok ? "pass" : "fail" };
};

/** Prices are in the currency of the visitor's region. */
export const showsLocalPrices: Runner<typeof Visit> = async ({ region = "", signal }, input) => {
  "use runner";
  const page = await (await fetch(input?.url ?? "", { signal })).text();
  if (page.includes(CURRENCIES[region])) return { name: "local_prices", status: "pass" };
  return { name: "local_prices", status: "fail", errorMessage: `No price in ${CURRENCIES[region]}` };
};
