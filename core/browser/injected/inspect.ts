// What an assertion asks of an element. The engine does the comparing.

import { isDisabled, roleOf } from "./aria.js";
import { collapse, describe, drawnChildren } from "./dom.js";
import { controlOf } from "./forms.js";
import type { Look, Part } from "./generated.js";
import { isElementVisible } from "./hidden.js";
import { matchesIn } from "./locate.js";
import { CHECKABLE_ROLES, checkedState } from "./states.js";

const UNREAD = "script, style, noscript, template, textarea";

/** As `innerText`, but through shadow roots, and in the case that a snapshot shows. */
function drawnText(element: Element): string {
  const { display, visibility, contentVisibility } = getComputedStyle(element);
  if (display === "none" || contentVisibility === "hidden" || element.matches(UNREAD)) return "";
  if (element instanceof HTMLSelectElement) return ` ${[...element.selectedOptions].map((it) => it.label).join(" ")} `;
  const isFolded = element.matches("details:not([open])");
  const pieces = drawnChildren(element).map((child) => {
    if (child instanceof Element) return isFolded && child.localName !== "summary" ? "" : drawnText(child);
    return child instanceof Text && visibility === "visible" && !isFolded ? child.data : "";
  });
  const runsOn = (display === "inline" || display === "contents") && element.localName !== "br";
  return runsOn ? pieces.join("") : ` ${pieces.join("")} `;
}

function isTextField(element: Element): element is HTMLInputElement | HTMLTextAreaElement {
  return element.matches("textarea, input:not([type=checkbox], [type=radio])");
}

function heldValue(control: Element): string | null {
  if (control.matches("input, textarea, select, output")) return (control as HTMLInputElement).value;
  if (control instanceof HTMLProgressElement || control instanceof HTMLMeterElement) return String(control.value);
  const isEditor = (control as HTMLElement).isContentEditable || roleOf(control) === "textbox";
  return isEditor ? collapse(drawnText(control)) : control.getAttribute("aria-valuenow");
}

function checkedText(control: Element): string | null {
  if (control instanceof HTMLInputElement && control.matches("[type=checkbox], [type=radio]"))
    return control.type === "checkbox" && control.indeterminate ? "mixed" : String(control.checked);
  return CHECKABLE_ROLES.has(roleOf(control) ?? "") ? String(checkedState(control)) : null;
}

export function inspect(element: Element, attribute: string | null): Look {
  const control = controlOf(element);
  // What is typed into a field counts for that field alone: a form that still holds it has not shown it.
  const text = collapse(isTextField(element) ? element.value : drawnText(element));
  return {
    outcome: "inspected",
    element: describe(element),
    is_shown: isElementVisible(element) || (!text && element.checkVisibility({ visibilityProperty: true })),
    is_password: control.matches("input[type=password]"),
    text,
    value: heldValue(control),
    checked: checkedText(control),
    is_enabled: !isDisabled(control),
    attribute: attribute === null ? null : element.getAttribute(attribute),
  };
}

/** An option is shown with its list. */
export function shownMatches(path: Part[]): Element[] {
  const matches = matchesIn(path.slice(0, -1), path.at(-1) as Part);
  return matches.filter((it) => isElementVisible((it.matches("option") && it.closest("select")) || it));
}
