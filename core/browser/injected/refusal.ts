import { isDisabled } from "./aria.js";
import { describe } from "./dom.js";
import type { Look } from "./generated.js";
import { isElementVisible } from "./hidden.js";

/** The element cannot be used now, but may be soon. */
export function blocked(element: Element, why: string): Look {
  return { outcome: "blocked", reason: `${describe(element)} ${why}` };
}

/** The element is of the wrong kind, which no wait will mend. */
export function unfit(element: Element, why: string): Look {
  return { outcome: "unfit", reason: `${describe(element)} ${why}` };
}

export function ifHidden(element: Element): Look | undefined {
  return isElementVisible(element) ? undefined : blocked(element, "is hidden");
}

export function ifDisabled(element: Element): Look | undefined {
  return isDisabled(element) ? blocked(element, "is disabled") : undefined;
}
