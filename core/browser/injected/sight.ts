// Reads the page for a model: what can be acted on, and the text around it. The engine decides what is shown.
import { isHiddenFromAria, roleOf, withAriaCache } from "./aria.js";
import { collapse, descendants, displayOf, drawnParent, isFrame, selfAndAncestors, words } from "./dom.js";
import { codeAround } from "./editors.js";
import type { Holdings, Sight } from "./generated.js";
import { isElementVisible } from "./hidden.js";
import { remembered } from "./memory.js";
import { namesWithoutPasswords, shownValue, spokenChildren } from "./outline.js";
import { hasListener, learnListeners, refOf } from "./refs.js";
import { statesOf } from "./states.js";
import { besideOf, stableClasses } from "./surroundings.js";
import { textsIn } from "./text.js";

const CONTROL_ROLES = words(`button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio option radio
  searchbox slider spinbutton switch tab textbox treeitem`);
const REGION_ROLES = words("alertdialog banner complementary contentinfo dialog iframe menu navigation table");
/** Their names only repeat what they hold. */
const UNNAMED_ROLES = words("cell columnheader gridcell listitem row rowheader");
const INLINE_ROLES = words(
  "code deletion emphasis generic insertion mark none presentation strong subscript superscript time",
);
const FIELDS = "input, textarea, select";
const INSIDE = `${FIELDS}, a[href], button, [role], [onclick], [tabindex]`;
const ICONS_AT_ENDS = /^[\p{Co}\s]+|[\p{Co}\s]+$/gu;
const LARGE_PICTURE_PX = 200;
/** An editor's real field is a speck that follows its caret. */
const SPECK_PX = 4;
const LONGEST_CAPTION = 80;

function isEditor(element: Element): boolean {
  return element instanceof HTMLElement && element.isContentEditable && !element.parentElement?.isContentEditable;
}

function isCanvas(element: Element): boolean {
  return (
    (element.localName === "canvas" || element.localName === "svg") &&
    element.getBoundingClientRect().height >= LARGE_PICTURE_PX
  );
}

const cursorOf = remembered((element: Element) => getComputedStyle(element).cursor);

/** For an element whose role does not say so. One that listens on behalf of all that it holds is no control. */
function seemsClickable(element: Element): boolean {
  const [cursor, parent] = [cursorOf(element), drawnParent(element)];
  const hasOwnCursor = /pointer|move|grab|crosshair/.test(cursor) && (!parent || cursorOf(parent) !== cursor);
  if (element.matches("html, body") || (element instanceof HTMLLabelElement && element.control?.checkVisibility()))
    return false;
  if (hasOwnCursor || element.matches("summary, input, [draggable=true]")) return isElementVisible(element);
  const listens = hasListener(element) || element.hasAttribute("onclick");
  return listens && !element.querySelector(INSIDE) && textsIn(element, 5).length < 5 && isElementVisible(element);
}

function linesOf(element: Element): string {
  // biome-ignore lint/performance/useDomNodeTextContent: textContent would join the lines
  return (element as HTMLElement).innerText ?? "";
}

/** What a code editor draws, where its field holds little or none of the text. */
function drawnText(field: Element): string | undefined {
  const isSpeck = (it: Element): boolean => Math.min(it.clientWidth, it.clientHeight) <= SPECK_PX;
  const near = [...selfAndAncestors(field)].slice(0, 4);
  const isHiddenField = field.matches("textarea") && near.slice(0, 2).some(isSpeck);
  if (!isHiddenField && !(field as { editContext?: unknown }).editContext) return undefined;
  return codeAround(field) ?? near.map(linesOf).find((text) => text.trim());
}

function shownIn(element: Element, role: string): string {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(({ label }) => label).join(", ");
  if (role !== "textbox") return CONTROL_ROLES.has(role) && role !== "button" ? shownValue(element) : "";
  return drawnText(element) ?? (element.matches(FIELDS) ? shownValue(element) : linesOf(element));
}

function hintFor(element: Element): string {
  const parts = [element, ...descendants(element).slice(0, 3)];
  const attribute = (name: string): string | null | undefined => parts.map((it) => it.getAttribute(name)).find(Boolean);
  const icon = parts.flatMap(stableClasses).findLast((name) => /icon|^(fa|bi|mdi)-/.test(name) && /[-_]/.test(name));
  const [before, after] = besideOf(element);
  const neighbour = element.matches(FIELDS) && (element.matches("[type=checkbox], [type=radio]") ? after : before);
  const byCode = attribute("data-icon") || icon || element.getAttribute("id") || stableClasses(element).at(-1);
  const near = (text: string | false | undefined): string | false | undefined => text && `near ${text}`;
  return attribute("title") || near(neighbour) || byCode || near(before || after) || "";
}

/** A flat list with depths, since a page may nest deeper than JSON should. */
export function sights(): { nodes: Sight[]; frames: Element[] } {
  const [nodes, frames, seen] = [[] as Sight[], [] as Element[], new Set<Node>()];
  let [text, nameOf] = ["", (_: Element): string => ""];

  // One run of text is one element's, so that it works as a locator.
  function endText(depth: number): void {
    if (text.trim()) nodes.push({ depth, role: "text", name: collapse(text) });
    text = "";
  }

  function describe(element: Element, role: string, depth: number, isControl: boolean): Sight {
    const own = role === "clickable" ? textsIn(element, 5) : [];
    const caption = own.length < 5 && own.join(" ").length <= LONGEST_CAPTION ? own.join(" ") : "";
    const name = UNNAMED_ROLES.has(role) ? "" : nameOf(element).replace(ICONS_AT_ENDS, "") || caption;
    const needsHint =
      isControl && role !== "option" && !/[\p{L}\p{N}]/u.test(name) && !own.length && !UNNAMED_ROLES.has(role);
    return {
      depth,
      role,
      name,
      value: shownIn(element, role),
      hint: needsHint ? hintFor(element).slice(0, LONGEST_CAPTION) : "",
      states: statesOf(element, role).filter((state) => !state.startsWith("level")),
      ref: isControl || REGION_ROLES.has(role) ? refOf(element) : null,
      frame: role === "iframe" ? frames.push(element) - 1 : null,
      is_control: isControl,
    };
  }

  function visit(node: Node, depth: number): void {
    if (seen.has(node)) return;
    seen.add(node);
    if (node instanceof Text) text += node.data;
    if (!(node instanceof Element) || isHiddenFromAria(node)) return;
    const stated = isFrame(node) ? "iframe" : isEditor(node) ? "textbox" : (roleOf(node) ?? "generic");
    const isControl = CONTROL_ROLES.has(stated) || isCanvas(node) || seemsClickable(node);
    const hasRole = !INLINE_ROLES.has(stated);
    const role = isCanvas(node) ? "canvas" : hasRole ? stated : "clickable";
    const isListed = hasRole || isControl;
    const isBlock = isListed || displayOf(node) !== "inline" || node.localName === "br";
    if (isBlock) endText(depth);
    if (isListed) nodes.push(describe(node, role, depth, isControl));
    const inner = depth + Number(isListed);
    if (role !== "iframe" && role !== "textbox") for (const child of spokenChildren(node)) visit(child, inner);
    if (isBlock) endText(inner);
  }

  learnListeners();
  withAriaCache(() => {
    nameOf = namesWithoutPasswords();
    visit(document.body ?? document.documentElement, 0);
  });
  return { nodes, frames };
}

/** All that a key could change, a picture could show, or a script could read without asking a server. */
export function holdings(): Holdings {
  const all = descendants(document);
  const fields = all.filter((it): it is HTMLInputElement => it.matches("input, textarea"));
  const valuesOf = (some: HTMLInputElement[]): string => some.map(({ value }) => value).join("\n");
  const editors = all.filter(isEditor).map((it) => it.textContent);
  const inShadows = all.map((it) => it.shadowRoot?.textContent ?? "");
  // biome-ignore lint/performance/useDomNodeTextContent: only what is drawn is in a picture
  const drawn = [document.body?.innerText, ...inShadows];
  let stored = `${location.href} ${document.documentElement.outerHTML}`;
  try {
    stored += [document.cookie, ...Object.values(localStorage), ...Object.values(sessionStorage)].join("\n");
  } catch {
    // A sandboxed document has no storage.
  }
  return {
    typed: [valuesOf(fields), ...editors].join("\n"),
    shown: [...drawn, valuesOf(fields.filter((it) => it.type !== "password" && it.checkVisibility()))].join("\n"),
    stored,
  };
}
