import type { Runner } from "runners";
import { withPlaywright } from "runners/playwright";
import { z } from "zod";

const Visit = z.object({ url: z.url(), button: z.string().default("Accept cookies") });

/** Checks that a first visit asks for consent. */
export const asksForConsent: Runner<z.infer<typeof Visit>> = async (ctx, input) => {
  "use runner";
  const { url, button } = input as z.infer<typeof Visit>;
  const { page } = await withPlaywright(ctx, url);
  const isAsked = await page.getByRole("button", { name: button }).isVisible();
  return { name: "asks_for_consent", status: isAsked ? "pass" : "fail" };
};
