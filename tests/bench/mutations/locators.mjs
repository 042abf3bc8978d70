// The locators that people write for a control, checked on Playwright.
import { find } from "../support/playwright-steps.mjs";
import { TRUTH } from "./page/controls.mjs";

const LONGEST_TEXT = 80;
/** Drawn three times as often as the rest. */
const FAVOURITES = ["role and name", "label", "test id"];

/** For each match: "target", "equivalent", or null for another element. */
export const truthOfMatches = (page, locator) =>
  find(page, locator).evaluateAll(
    (matches, name) => matches.map((it) => it.closest(`[${name}]`)?.getAttribute(name) ?? null),
    TRUTH,
  );

async function candidatesFor(page, { tag, text, label, placeholder, testId, id, fieldName, classes, path }) {
  const snapshot = await page.locator(`[${TRUTH}=target]`).ariaSnapshot();
  const [, role, quotedName] = snapshot.match(/^- '?(\w+)(?: ("(?:\\.|[^"\\])*"))?/) ?? [];
  const name = quotedName && JSON.parse(quotedName);
  const by = (kind, value, options) => value && value.length <= LONGEST_TEXT && { by: kind, value, options };
  return Object.entries({
    "role and name": name && by("role", role, { name }),
    "role and exact name": name && by("role", role, { name, exact: true }),
    role: role !== "text" && by("role", role),
    text: by("text", text),
    label: by("label", label),
    placeholder: by("placeholder", placeholder),
    "test id": by("testid", testId),
    "css id": id && by("css", `#${id}`),
    "css name": fieldName && by("css", `${tag}[name="${fieldName}"]`),
    "css class": classes.length && by("css", [tag, ...classes].join(".")),
    "css path": { by: "css", value: path },
  }).filter(([, locator]) => locator);
}

/** Draws one that finds the target. It gets an index if it has several matches. */
export async function chooseLocator(page, control, random) {
  const candidates = await candidatesFor(page, control);
  const favourites = candidates.filter(([style]) => FAVOURITES.includes(style));
  for (const [style, locator] of random.shuffled([...candidates, ...favourites, ...favourites])) {
    const matches = await truthOfMatches(page, locator);
    const index = matches.indexOf("target");
    if (index < 0) continue;
    return matches.length === 1 ? { style, locator } : { style: `${style}, index`, locator: { ...locator, index } };
  }
}
