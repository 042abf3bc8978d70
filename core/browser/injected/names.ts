// Accessible names, by the W3C's computation and the HTML mappings. A differential test holds them to Playwright's.

import { MANY_ELEMENTS, withContentIn } from "./content-rules.js";
import { collapse, displayOf, drawnChildren, holdersOfAll, queryEach, type Root, words } from "./dom.js";
import { replacementText, textAfter, textBefore } from "./generated-text.js";
import { isHiddenFromAria, UNSPOKEN } from "./hidden.js";
import { remembered } from "./memory.js";
import { isPlain, roleOf, TAKES_NO_LABEL } from "./roles.js";

/** How an element came to be read. */
interface Reading {
  /** The element that is being named, something inside it, or something in a label or a caption. */
  place: "self" | "content" | "label";
  /** `aria-labelledby` is followed once only. */
  isReferenced?: boolean;
  /** A hidden label is read whole. */
  takesHidden?: boolean;
  read: Set<Element>;
}

const NAMELESS = new Set([...TAKES_NO_LABEL, "definition", "mark", "term", "time"]);
const NAMED_BY_CONTENT = words(`button cell checkbox columnheader gridcell heading link menuitem menuitemcheckbox
  menuitemradio option radio row rowheader switch tab tooltip treeitem`);
const READ_AS_CONTENT = words(`caption code contentinfo definition deletion emphasis insertion list listitem mark none
  paragraph presentation region rowgroup strong subscript superscript table term time`);
const RANGES = words("meter progressbar scrollbar slider spinbutton");
const TAKES_PLACEHOLDER = words("email number password search tel text textarea url");
const LABELABLE = words("button input meter output progress select textarea");
/** All that can add to a name something other than its own text nodes. */
const ADDS_TO_NAMES = `area, img, input, textarea, [aria-label], [aria-labelledby], [aria-owns], [aria-valuenow],
  [aria-valuetext], [label], [summary], [title], [value], svg a`;
const CAPTIONS: Record<string, string> = { fieldset: "legend", figure: "figcaption", table: "caption" };
const BUTTON_DEFAULTS: Record<string, string> = { button: "", reset: "Reset", submit: "Submit" };

export const nameOf = remembered((element: Element): string =>
  NAMELESS.has(roleOf(element) ?? "") ? "" : collapse(textOf(element, { place: "self", read: new Set() })),
);

const namedBeyondTextIn = remembered((page: Document): Set<Element> | null => {
  const styled = withContentIn(page);
  if (!styled) return null;
  const labelled = [...labelsIn(page).keys()].filter((control) => control !== null);
  return holdersOfAll([...styled, ...labelled, ...queryEach(page, ADDS_TO_NAMES.split(","))]);
});

/**
 * Quickly drops most of a long list, but never an element whose name or text holds `part`.
 * Most names are an element's text less what is hidden, so the letters must at least come in that order.
 */
export function possiblyNamed(elements: Element[], part: string): Element[] {
  const exceptions = part && elements.length >= MANY_ELEMENTS && namedBeyondTextIn(document);
  if (!exceptions) return elements;
  const letters = [...part.toUpperCase().replace(/\s/g, "")];
  function hasLetters(text: string | null): boolean {
    const upper = text?.toUpperCase() ?? "";
    let at = 0;
    return letters.every((letter) => {
      at = upper.indexOf(letter, at) + 1;
      return at > 0;
    });
  }
  return elements.filter((element) => {
    if (hasLetters(element.textContent)) return true;
    if (!exceptions.has(element)) return false;
    const label = !element.hasAttribute("aria-labelledby") && stated(element, "aria-label");
    return !label || hasLetters(label);
  });
}

function stated(element: Element, attribute: string): string | undefined {
  const text = element.getAttribute(attribute);
  return text?.trim() ? text : undefined;
}

function referenced(element: Element, attribute: string): Element[] {
  const ids = element.getAttribute(attribute)?.split(/\s+/);
  if (!ids) return [];
  const root = element.getRootNode() as Document | ShadowRoot;
  return [...new Set(ids)].flatMap((id) => root.getElementById?.(id) ?? []);
}

/** The elements that `aria-labelledby` names, or that a script has put in its place. */
export function labellersOf(element: Element): readonly Element[] {
  return element.hasAttribute("aria-labelledby")
    ? (element.ariaLabelledByElements ?? referenced(element, "aria-labelledby"))
    : [];
}

/** A control's own `labels` would search the whole page each time, and a custom element keeps its own to itself. */
const labelsIn = remembered((tree: Root) =>
  Map.groupBy(tree.querySelectorAll("label"), (label): Element | null => label.control),
);

export function labelsOf(element: Element): HTMLLabelElement[] {
  const tag = element.localName;
  return ((LABELABLE.has(tag) || tag.includes("-")) && labelsIn(element.getRootNode() as Root).get(element)) || [];
}

function labelText(label: Element, reading: Reading, isReferenced = false): string {
  return textOf(label, { place: "label", isReferenced, takesHidden: isHiddenFromAria(label), read: reading.read });
}

function textOf(element: Element, reading: Reading): string {
  if (reading.read.has(element) || UNSPOKEN.has(element.localName)) return "";
  if (!reading.takesHidden && isHiddenFromAria(element)) return "";
  const labellers = labellersOf(element);
  const given =
    reading.isReferenced || !labellers.length ? "" : labellers.map((it) => labelText(it, reading, true)).join(" ");
  if (given) return given;
  reading.read.add(element);

  const role = roleOf(element) ?? "";
  const isEmbedded = reading.place !== "self" && !labellers.includes(element);
  const own =
    (isEmbedded ? valueText(element, role, reading) : undefined) ??
    stated(element, "aria-label") ??
    (isPlain(role) ? undefined : nativeText(element, reading, labellers.length > 0));
  if (own !== undefined) return own;

  const readsContent =
    NAMED_BY_CONTENT.has(role) ||
    reading.place === "label" ||
    (reading.place === "content" && (!role || READ_AS_CONTENT.has(role))) ||
    (element.localName === "summary" && !isPlain(role));
  const content = readsContent ? contentText(element, reading) : "";
  if (reading.place === "self" ? content.trim() : content) return content;
  return (isPlain(role) && element.localName !== "iframe" ? undefined : stated(element, "title")) ?? "";
}

/** A control inside another's name stands for its value. */
function valueText(control: Element, role: string, reading: Reading): string | undefined {
  const isField = control instanceof HTMLInputElement || control instanceof HTMLTextAreaElement;
  if (role === "textbox" || role === "searchbox") return isField ? control.value : (control.textContent ?? "");
  if (RANGES.has(role))
    return stated(control, "aria-valuetext") ?? stated(control, "aria-valuenow") ?? stated(control, "value") ?? "";
  if (role !== "combobox" && role !== "listbox") return role === "menu" ? "" : undefined;
  const chosen = chosenOptions(control, role);
  return isField && !chosen.length ? control.value : chosen.map((option) => textOf(option, reading)).join(" ");
}

function chosenOptions(control: Element, role: string): Element[] {
  if (control instanceof HTMLSelectElement)
    return control.selectedOptions.length ? [...control.selectedOptions] : [...control.options].slice(0, 1);
  const below = (holder: Element) => [
    ...holder.querySelectorAll("*"),
    ...referenced(holder, "aria-owns").flatMap((owned) => [owned, ...owned.querySelectorAll("*")]),
  ];
  const list = role === "listbox" ? control : below(control).find((it) => roleOf(it) === "listbox");
  return list ? below(list).filter((it) => it.matches("[aria-selected=true i]") && roleOf(it) === "option") : [];
}

/** What HTML or SVG gives the element for a name. With nothing, its content is next. */
function nativeText(element: Element, reading: Reading, hasLabellers: boolean): string | undefined {
  const tag = element.localName;
  const type = tag === "input" || tag === "textarea" ? (element as HTMLInputElement).type : "";
  const title = stated(element, "title");
  if (type in BUTTON_DEFAULTS)
    return (element as HTMLInputElement).value.trim() || BUTTON_DEFAULTS[type] || (title ?? "");

  const takesLabels = type === "file" || type === "image" ? !reading.isReferenced : !hasLabellers;
  const labels = takesLabels ? labelsOf(element) : [];
  if (labels.length) return labels.flatMap((label) => labelText(label, reading) || []).join(" ");
  if (type === "file") return "Choose File";
  if (type === "image") return stated(element, "alt") ?? title ?? "Submit";
  if (tag === "img" || tag === "area") return stated(element, "alt") ?? title ?? "";
  if (tag === "option" || tag === "optgroup") return stated(element, "label");
  if (!hasLabellers && (type || ["meter", "output", "progress", "select"].includes(tag)))
    return title ?? (TAKES_PLACEHOLDER.has(type) ? stated(element, "placeholder") : undefined) ?? "";

  const isSvg = element instanceof SVGElement;
  const captionTag = isSvg ? "title" : CAPTIONS[tag];
  if (!captionTag || (hasLabellers && !isSvg && tag !== "table")) return undefined;
  const caption = [...element.children].find((child) => child.localName === captionTag);
  if (caption) return labelText(caption, reading, isSvg || reading.isReferenced);
  if (isSvg) return tag === "a" ? stated(element, "xlink:title") : undefined;
  return tag === "table" ? stated(element, "summary") : (title ?? "");
}

function contentText(element: Element, reading: Reading): string {
  const inner: Reading = reading.place === "self" ? { ...reading, place: "content" } : reading;
  let text = replacementText(element);
  if (text === undefined) {
    text = "";
    const hidesOwnText = !reading.takesHidden && isFolded(element);
    for (const node of [...drawnChildren(element), ...referenced(element, "aria-owns")]) {
      if (node instanceof Element) {
        const gap = gapAround(node);
        text += gap + textOf(node, inner) + gap;
      } else if (node instanceof Text && !hidesOwnText) text += node.data;
    }
  }
  return textBefore(element) + text + textAfter(element);
}

export function isFolded(element: Element): boolean {
  return element instanceof HTMLDetailsElement && !element.open;
}

/** A block's words do not run on into its neighbours'. */
export function gapAround(element: Element): string {
  return (displayOf(element) || "inline") !== "inline" || element.localName === "br" ? " " : "";
}
