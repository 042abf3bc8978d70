import axe from "axe-core";
import { expect } from "vitest";

/** Holds the view to axe's rules, and what scrolls to the screen's width: dark on a phone, and light on a desktop. */
export async function expectAccessible(page, scroller = "html") {
  await page.evaluate(axe.source);
  for (const [colorScheme, width] of [
    ["dark", 360],
    ["light", 1280],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 720 });
    const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
    expect.soft(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
    expect.soft(await page.locator(scroller).evaluate((element) => element.scrollWidth)).toBeLessThanOrEqual(width);
  }
}
