// Accessible names, by the W3C's computation and the HTML mappings. A differential test holds them to Playwright's.
import { collapse } from "./dom.js";
import { cachedName, isHiddenFromAria, roleOf } from "./roles.js";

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

const words = (text: string) => new Set(text.split(/\s+/));
const NAMELESS = words(`caption code definition deletion emphasis generic insertion mark paragraph presentation strong
  subscript superscript term time`);
const NAMED_BY_CONTENT = words(`button cell checkbox columnheader gridcell heading link menuitem menuitemcheckbox
  menuitemradio option radio row rowheader switch tab tooltip treeitem`);
const READ_AS_CONTENT = words(`caption code contentinfo definition deletion emphasis insertion list listitem mark none
  paragraph presentation region rowgroup strong subscript superscript table term time`);
const RANGES = words("meter progressbar scrollbar slider spinbutton");
const TAKES_PLACEHOLDER = words("email number password search tel text textarea url");
const UNSPOKEN = words("noscript script style template");
const CAPTIONS: Record<string, string> = { fieldset: "legend", figure: "figcaption", table: "caption" };
const BUTTON_DEFAULTS: Record<string, string> = { button: "", reset: "Reset", submit: "Submit" };

export function nameOf(element: Element): string {
  return cachedName(element, () =>
    NAMELESS.has(roleOf(element) ?? "") ? "" : collapse(textOf(element, { place: "self", read: new Set() })),
  );
}

function stated(element: Element, attribute: string): string | undefined {
  const text = element.getAttribute(attribute);
  return text?.trim() ? text : undefined;
}

function referenced(element: Element, attribute: string): Element[] {
  const root = element.getRootNode() as Document | ShadowRoot;
  const ids = element.getAttribute(attribute)?.split(/\s+/) ?? [];
  return [...new Set(ids)].flatMap((id) => root.getElementById?.(id) ?? []);
}

/** The elements that `aria-labelledby` names, or that a script has put in its place. */
export function labellersOf(element: Element): readonly Element[] {
  return element.hasAttribute("aria-labelledby")
    ? (element.ariaLabelledByElements ?? referenced(element, "aria-labelledby"))
    : [];
}

/** A custom element keeps its labels to itself. */
function labelsOf(element: Element): HTMLLabelElement[] {
  if (!element.localName.includes("-")) return [...((element as HTMLInputElement).labels ?? [])];
  if (!element.id && !element.closest("label")) return [];
  const labels = (element.getRootNode() as Document | ShadowRoot).querySelectorAll("label");
  return [...labels].filter((label) => label.control === element);
}

function labelText(label: Element, reading: Reading, isReferenced = false): string {
  return textOf(label, { place: "label", isReferenced, takesHidden: isHiddenFromAria(label), read: reading.read });
}

function textOf(element: Element, reading: Reading): string {
  if (reading.read.has(element) || UNSPOKEN.has(element.localName)) return "";
  if (!reading.takesHidden && isHiddenFromAria(element)) return "";
  const labellers = labellersOf(element);
  const given = reading.isReferenced ? "" : labellers.map((it) => labelText(it, reading, true)).join(" ");
  if (given) return given;
  reading.read.add(element);

  const role = roleOf(element) ?? "";
  const isPlain = role === "none" || role === "presentation";
  const isEmbedded = reading.place !== "self" && !labellers.includes(element);
  const own =
    (isEmbedded ? valueText(element, role, reading) : undefined) ??
    stated(element, "aria-label") ??
    (isPlain ? undefined : nativeText(element, reading, labellers.length > 0));
  if (own !== undefined) return own;

  const readsContent =
    NAMED_BY_CONTENT.has(role) ||
    reading.place === "label" ||
    (reading.place === "content" && (!role || READ_AS_CONTENT.has(role))) ||
    (element.localName === "summary" && !isPlain);
  const content = readsContent ? contentText(element, reading) : "";
  if (reading.place === "self" ? content.trim() : content) return content;
  return (isPlain && element.localName !== "iframe" ? undefined : stated(element, "title")) ?? "";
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
  if (!captionTag) return undefined;
  const caption = [...element.children].find((child) => child.localName === captionTag);
  if (caption) return labelText(caption, reading, isSvg || reading.isReferenced);
  if (isSvg) return tag === "a" ? stated(element, "xlink:title") : undefined;
  return tag === "table" ? stated(element, "summary") : (title ?? "");
}

function contentText(element: Element, reading: Reading): string {
  const inner: Reading = reading.place === "self" ? { ...reading, place: "content" } : reading;
  const slotted = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  const own = [...element.childNodes, ...(element.shadowRoot?.childNodes ?? []), ...referenced(element, "aria-owns")];
  const hidesOwnText = !reading.takesHidden && (element.shadowRoot || element.matches("details:not([open])"));
  const parts = (slotted.length ? slotted : own.filter((node) => !(node as Element).assignedSlot)).map((node) => {
    if (node instanceof Text) return hidesOwnText && node.parentNode === element ? "" : node.data;
    if (!(node instanceof Element)) return "";
    const text = textOf(node, inner);
    return (getComputedStyle(node).display || "inline") !== "inline" || node.localName === "br" ? ` ${text} ` : text;
  });
  const replacement = spokenPart(getComputedStyle(element).content, true);
  return generatedText(element, "::before") + (replacement ?? parts.join("")) + generatedText(element, "::after");
}

/** The text that `::before` or `::after` adds. */
export function generatedText(element: Element, pseudo: "::before" | "::after"): string {
  const { content, display, visibility } = getComputedStyle(element, pseudo);
  const text = spokenPart(content, false);
  if (text === undefined || display === "none" || visibility === "hidden") return "";
  return display === "inline" ? text : ` ${text} `;
}

/** The strings of a `content` value. Its alternative text, after a slash, wins. */
function spokenPart(content: string, needsAlternative: boolean): string | undefined {
  if (!content.includes('"')) return undefined;
  const tokens: string[] = content.match(/"(?:[^"\\]|\\.)*"|[\w-]+\((?:"(?:[^"\\]|\\.)*"|[^)])*\)|\S+/g) ?? [];
  const spoken = tokens.slice(tokens.indexOf("/") + 1);
  if ((needsAlternative && !tokens.includes("/")) || !spoken.every((token) => token.startsWith('"'))) return undefined;
  return spoken
    .map((token) => token.slice(1, -1))
    .join("")
    .replace(
      /\\(?:([\da-f]{1,6}) ?|(.))/gi,
      (_, hex, plain) => plain ?? String.fromCodePoint(Number.parseInt(hex, 16)),
    );
}
