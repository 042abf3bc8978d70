// Whether an element is drawn, and whether assistive technology is shown it.
import { displayOf, drawnParent, words } from "./dom.js";
import { remembered } from "./memory.js";

export const UNSPOKEN = words("noscript script style template");
const BY_STYLE = { visibilityProperty: true };

function hasArea(drawn: Element | Range): boolean {
  const { width, height } = drawn.getBoundingClientRect();
  return width > 0 && height > 0;
}

/** An element with `display: contents` has no box, and goes by what it holds. */
function showsAnyChild(element: Element, isShown: (child: Element) => boolean): boolean {
  return [...element.childNodes].some((child) => {
    if (!(child instanceof Text)) return child instanceof Element && isShown(child);
    const range = document.createRange();
    range.selectNode(child);
    return hasArea(range);
  });
}

export function isElementVisible(element: Element): boolean {
  if (element.checkVisibility(BY_STYLE)) return hasArea(element);
  return displayOf(element) === "contents" && showsAnyChild(element, isElementVisible);
}

const isExcluded = remembered((element: Element): boolean => {
  if (element.parentElement?.shadowRoot && !element.assignedSlot) return true;
  if (element.getAttribute("aria-hidden")?.toLowerCase() === "true" || displayOf(element) === "none") return true;
  const parent = drawnParent(element);
  return !!parent && isExcluded(parent);
});

export const isHiddenFromAria = remembered((element: Element): boolean => {
  const tag = element.localName;
  if (UNSPOKEN.has(tag) || isExcluded(element)) return true;
  if (tag === "slot") return false;
  if (displayOf(element) === "contents") return !showsAnyChild(element, (child) => !isHiddenFromAria(child));
  return !(tag === "option" && element.closest("select")) && !element.checkVisibility(BY_STYLE);
});
