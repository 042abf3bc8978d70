// From the folder above: npx runners run --url <the shop's address>
import type { Runner } from "runners";
import { withPlaywright } from "runners/playwright";
import { z } from "zod";

// Naming the schema in the runner's type is enough to have the input checked and its defaults filled in.
const Input = z.object({
  url: z.url(),
  banner: z.string().default("Cookies"),
  accept: z.string().default("Accept cookies"),
});

/** A new visitor is asked about cookies before any is set, and is not asked again after accepting. */
export const cookieBanner: Runner<typeof Input> = async (ctx, input) => {
  "use runner";
  if (!input) throw new Error("cookieBanner needs a url");
  const { page, context } = await withPlaywright(ctx, input.url);
  const banner = page.getByRole("region", { name: input.banner });
  const cookieNames = async () => (await context.cookies()).map(({ name }) => name);

  if (!(await banner.isVisible())) return failure("A new visitor sees no cookie banner");
  const early = await cookieNames();
  if (early.length > 0) return failure(`Cookies were set before consent: ${early.join(", ")}`);

  await banner.getByRole("button", { name: input.accept }).click();
  await page.reload();
  if (await banner.isVisible()) return failure("The banner came back after it was accepted");
  return { name: "cookie_banner", status: "pass", details: { cookies: await cookieNames() } };
};

function failure(errorMessage: string) {
  return { name: "cookie_banner", status: "fail", errorMessage } as const;
}
