import type { Point } from "./generated.js";
import { remembered } from "./memory.js";

export type Root = Element | Document | ShadowRoot;

export function words(list: string): Set<string> {
  return new Set(list.split(/\s+/));
}

export const displayOf = remembered((element: Element): string => getComputedStyle(element).display);

/** The parent in the tree as it is drawn, through slots and shadow roots. */
export function drawnParent(element: Element): Element | null {
  return element.assignedSlot ?? element.parentElement ?? (element.parentNode as ShadowRoot | null)?.host ?? null;
}

export function* selfAndAncestors(element: Element): Generator<Element> {
  for (let current: Element | null = element; current; current = drawnParent(current)) yield current;
}

export function holds(outer: Element, inner: Element | null | undefined): boolean {
  return !!inner && [...selfAndAncestors(inner)].includes(outer);
}

/** The elements, with all that holds them as written and through shadow roots. */
export function holdersOfAll(elements: Iterable<Element>): Set<Element> {
  const holders = new Set<Element>();
  for (const element of elements) {
    let holder: Element | undefined = element;
    for (; holder && !holders.has(holder); holder = holder.parentElement ?? (holder.parentNode as ShadowRoot).host)
      holders.add(holder);
  }
  return holders;
}

/** `root`, and then the open shadow roots below it. */
export const treesIn = remembered((root: Root): Root[] => {
  const shadows = root instanceof Element && root.shadowRoot ? [root.shadowRoot] : [];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    const { shadowRoot } = node as Element;
    if (shadowRoot) shadows.push(shadowRoot);
  }
  return [root, ...shadows.flatMap(treesIn)];
});

/** The matches below `root`, those in open shadow roots included. */
export function queryAll(root: Root, selector: string): Element[] {
  const found: Element[] = [];
  for (const tree of treesIn(root)) {
    // An index is several times quicker than the list's iterator.
    const matches = tree.querySelectorAll(selector);
    for (let at = 0, { length } = matches; at < length; at++) found.push(matches[at] as Element);
  }
  return found;
}

/** The same in no order. One selector after another is quicker than a list of them. */
export function queryEach(root: Root, selectors: string[]): Element[] {
  return selectors.flatMap((selector) => queryAll(root, selector));
}

export function descendants(root: Root): Element[] {
  return queryAll(root, "*");
}

/** The nodes that are drawn in an element: those assigned to a slot, else its own and its shadow root's. */
export function drawnChildren(element: Element): Node[] {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  if (assigned.length) return assigned;
  const children: Node[] = [];
  const first = (element.shadowRoot ?? element).firstChild;
  for (let child = first; child; child = child.nextSibling) children.push(child);
  return children;
}

export function focusedElement(): Element | null {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

/** The innermost element that a pointer at this spot would reach. */
export function elementAt({ x, y }: Point): Element | undefined {
  let found: Element | undefined;
  for (let root: Document | ShadowRoot | null = document; root; root = found.shadowRoot) {
    // Only the singular form knows boxless elements; only the plural sees past slotted text.
    const single: Element | null = root.elementFromPoint(x, y);
    const boxless: boolean = !!single && single !== found && getComputedStyle(single).display === "contents";
    const top: Element | null | undefined = boxless ? single : root.elementsFromPoint(x, y)[0];
    if (!top || top === found) break;
    found = top;
  }
  return found;
}

interface EditContext extends EventTarget {
  text: string;
  updateSelection(start: number, end: number): void;
}

export function editContextOf(element: Element): EditContext | undefined {
  return (element as { editContext?: EditContext }).editContext ?? undefined;
}

export function isFrame(element: Element): boolean {
  return element.localName === "iframe" || element.localName === "frame";
}

const UNTIDY = /[\u200b\u00ad]|[^\S ]|^ | $| {2}/;

export function collapse(text: string): string {
  if (!UNTIDY.test(text)) return text;
  return text
    .replace(/[\u200b\u00ad]/g, "")
    .replace(/\s+/g, " ")
    .trim();
}

const TELLING_ATTRIBUTES = ["id", "data-testid", "class", "role", "type", "name", "aria-label", "placeholder"];

/** A short likeness for error messages. It leaves out `value`, which may be a password. */
export function describe(element: Element): string {
  const clip = (text: string) => (text.length > 50 ? `${text.slice(0, 50)}…` : text);
  const attributes = TELLING_ATTRIBUTES.filter((name) => element.getAttribute(name))
    .map((name) => ` ${name}=${JSON.stringify(clip(element.getAttribute(name) ?? ""))}`)
    .join("");
  // biome-ignore lint/performance/useDomNodeTextContent: textContent would quote scripts and hidden text
  const shown = element instanceof HTMLElement ? element.innerText : element.textContent;
  const text = element.childElementCount > 20 ? "" : clip(collapse(shown ?? ""));
  return `<${element.localName}${attributes}>${text && `${text}</${element.localName}>`}`;
}

/** Whether it draws one element and nothing else. */
export const isWrapper = remembered((element: Element): boolean => {
  let drawn = 0;
  for (const node of element.childNodes) {
    if (node instanceof Text && node.data.trim()) return false;
    if (node instanceof Element && displayOf(node) !== "none" && ++drawn > 1) return false;
  }
  return drawn === 1;
});
