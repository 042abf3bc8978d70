// Roles, and what assistive technology is shown: ivya's, corrected where it lags behind current ARIA mappings.
import { beginAriaCaches, endAriaCaches, getAriaRole } from "ivya/utils";
import { drawnParent } from "./dom.js";

let excluded: Map<Element, boolean> | undefined;
let names: Map<Element, string> | undefined;

/** Runs `read` with roles and names cached. The page must not change meanwhile. */
export function withAriaCache<T>(read: () => T): T {
  if (excluded) return read();
  beginAriaCaches();
  [excluded, names] = [new Map(), new Map()];
  try {
    return read();
  } finally {
    excluded = names = undefined;
    endAriaCaches();
  }
}

export function cachedName(element: Element, compute: () => string): string {
  const name = names?.get(element) ?? compute();
  names?.set(element, name);
  return name;
}

/** ivya knows roles in lower case only, and `mark` only as a tag. */
function roleUnknownToIvya(written: string): string | undefined {
  const standIn = document.createElement("span");
  for (const word of written.toLowerCase().split(" ")) {
    standIn.setAttribute("role", word);
    if (word === "mark" || getAriaRole(standIn)) return word;
  }
  return undefined;
}

export function roleOf(element: Element): string | null {
  const written = element.getAttribute("role");
  const corrected = written && /[A-Z]|mark/.test(written) && roleUnknownToIvya(written);
  if (corrected) return corrected;
  const role = getAriaRole(element) || null;
  if (!role && element.localName === "search") return "search";
  if (role === "combobox" && !written && element instanceof HTMLInputElement && !element.list) return "searchbox";
  const isImpliedCell = (role === "cell" || role === "gridcell") && written !== role;
  return isImpliedCell && element.localName === "th" ? headerRole(element) : role;
}

function headerRole(cell: Element): string | null {
  const scope = cell.getAttribute("scope");
  if (scope === "colgroup") return "columnheader";
  if (scope === "rowgroup") return "rowheader";
  const neighbours = [cell.previousElementSibling, cell.nextElementSibling].filter((other) => other !== null);
  if (!neighbours.length) return (cell.closest("table")?.rows.length ?? 2) > 1 ? "columnheader" : null;
  const holdsData = (other: Element) =>
    other.localName === "td" && (other.textContent?.trim() || other.children.length);
  return neighbours.some(holdsData) ? "rowheader" : "columnheader";
}

export function isHiddenFromAria(element: Element): boolean {
  if (["style", "script", "noscript", "template"].includes(element.localName)) return true;
  const style = getComputedStyle(element);
  const isSlot = element.localName === "slot";
  if (style.display === "contents" && !isSlot) return isExcluded(element) || ![...element.childNodes].some(isExposed);
  const hasOwnBox = !isSlot && !(element.localName === "option" && element.closest("select"));
  if (hasOwnBox && !(element.checkVisibility() && style.visibility === "visible")) return true;
  return isExcluded(element);
}

function isExposed(node: Node): boolean {
  if (node instanceof Element) return !isHiddenFromAria(node);
  if (!(node instanceof Text)) return false;
  const range = document.createRange();
  range.selectNode(node);
  return range.getBoundingClientRect().width > 0;
}

function isExcluded(element: Element): boolean {
  let result = excluded?.get(element);
  if (result === undefined) {
    const parent = drawnParent(element);
    result =
      (!!element.parentElement?.shadowRoot && !element.assignedSlot) ||
      element.getAttribute("aria-hidden")?.toLowerCase() === "true" ||
      getComputedStyle(element).display === "none" ||
      (!!parent && isExcluded(parent));
    excluded?.set(element, result);
  }
  return result;
}
