// Roles, names and states: ivya's, corrected where it lags behind current ARIA mappings.
import { beginAriaCaches, endAriaCaches, getAriaRole, getElementAccessibleName } from "ivya/utils";
import { collapse, drawnParent, selfAndAncestors } from "./dom.js";

let excluded: Map<Element, boolean> | undefined;

/** Runs `read` with roles and names cached. The page must not change meanwhile. */
export function withAriaCache<T>(read: () => T): T {
  if (excluded) return read();
  beginAriaCaches();
  excluded = new Map();
  try {
    return read();
  } finally {
    excluded = undefined;
    endAriaCaches();
  }
}

export function roleOf(element: Element): string | null {
  const role = getAriaRole(element);
  if (!role && element.localName === "search") return "search";
  const isImpliedCell = (role === "cell" || role === "gridcell") && element.getAttribute("role") !== role;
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

// ivya takes generated content as it stands, hidden or with alternative text. This world's
// `getComputedStyle`, which the page cannot see, hands it the text that is spoken instead.
const computedStyle = getComputedStyle.bind(window);
window.getComputedStyle = (element, pseudo) =>
  pseudo === "::before" || pseudo === "::after"
    ? ({ content: `"${generatedText(element, pseudo)}"`, display: "inline" } as CSSStyleDeclaration)
    : computedStyle(element, pseudo);

export function nameOf(element: Element): string {
  const listLabel =
    element.matches("option, optgroup") &&
    !element.matches("[aria-label], [aria-labelledby]") &&
    element.getAttribute("label");
  if (listLabel) return collapse(listLabel);
  const name = collapse(getElementAccessibleName(element, false));
  const isBareFileInput = !name && element instanceof HTMLInputElement && element.type === "file";
  return isBareFileInput && !element.labels?.length ? "Choose File" : name;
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

const DISABLEABLE_ROLES = new Set(
  `application button checkbox columnheader combobox grid gridcell group link listbox menu menubar menuitem
  menuitemcheckbox menuitemradio option radio radiogroup row rowheader scrollbar searchbox select separator slider
  spinbutton switch tab tablist textbox toolbar tree treegrid treeitem`.split(/\s+/),
);

export function isDisabled(element: Element): boolean {
  if (element.localName !== "fieldset" && element.matches(":disabled")) return true;
  if (!DISABLEABLE_ROLES.has(roleOf(element) ?? "")) return false;
  for (const holder of selfAndAncestors(element)) {
    const stated = holder.getAttribute("aria-disabled")?.toLowerCase();
    if (stated === "true" || stated === "false") return stated === "true";
  }
  return false;
}

/** The text that `::before` or `::after` adds. Its alternative text, after a slash, wins. */
export function generatedText(element: Element, pseudo: "::before" | "::after"): string {
  const { content, display, visibility } = computedStyle(element, pseudo);
  if (!content.includes('"') || display === "none" || visibility === "hidden") return "";
  const tokens: string[] = content.match(/"(?:[^"\\]|\\.)*"|[\w-]+\((?:"(?:[^"\\]|\\.)*"|[^)])*\)|\S+/g) ?? [];
  const spoken = tokens.slice(tokens.indexOf("/") + 1);
  if (!spoken.every((token) => token.startsWith('"'))) return "";
  const text = spoken
    .map((token) => token.slice(1, -1))
    .join("")
    .replace(
      /\\(?:([\da-f]{1,6}) ?|(.))/gi,
      (_, hex, plain) => plain ?? String.fromCodePoint(Number.parseInt(hex, 16)),
    );
  return display === "inline" ? text : ` ${text} `;
}
