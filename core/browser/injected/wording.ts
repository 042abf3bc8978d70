// Finds elements by the text that they hold or are labelled with, drawn or not.
import { collapse, descendants, holdersOfAll, queryEach, type Root, treesIn } from "./dom.js";
import { remembered } from "./memory.js";
import { labellersOf, labelsOf } from "./names.js";

const UNREAD = ["head", "noscript", "script", "style"];
const VALUE_BUTTONS = "input:is([type=button i], [type=reset i], [type=submit i])";

export function fitting(wanted: string, exact: boolean | undefined): (text: string) => boolean {
  const lower = wanted.toLowerCase();
  return exact ? (text) => text === wanted : (text) => text.toLowerCase().includes(lower);
}

/** The elements for which `textContent` will not do. */
const irregularIn = remembered((page: Document) => {
  const hosts = treesIn(page).flatMap((tree) => (tree instanceof ShadowRoot ? tree.host : []));
  return holdersOfAll([...hosts, ...queryEach(page, [...UNREAD, VALUE_BUTTONS])]);
});

const wordingOf = remembered((node: Element | ShadowRoot): string => {
  if (node instanceof Element) {
    if (!irregularIn(document).has(node)) return node.textContent ?? "";
    if (UNREAD.includes(node.localName)) return "";
    if (node.matches(VALUE_BUTTONS)) return (node as HTMLInputElement).value;
  }
  let text = "";
  for (let child = node.firstChild; child; child = child.nextSibling)
    text += child instanceof Element ? wordingOf(child) : child instanceof Text ? child.data : "";
  return node instanceof Element && node.shadowRoot ? text + wordingOf(node.shadowRoot) : text;
});

/** The innermost elements whose text fits. `root` may be one. */
export function byText(root: Root, value: string, exact: boolean | undefined): Element[] {
  const wanted = collapse(value);
  const [fits, isWithin] = [fitting(wanted, exact), fitting(wanted, false)];
  const found = new Set<Element>();

  /** Tells whether the node's own text fits. */
  function search(node: Element | ShadowRoot): boolean {
    const text = collapse(wordingOf(node));
    if (!isWithin(text) || UNREAD.includes((node as Element).localName)) return false;
    let hasFittingPart = node instanceof Element && !!node.shadowRoot && search(node.shadowRoot);
    for (let child = node.firstElementChild; child; child = child.nextElementSibling)
      hasFittingPart = search(child) || hasFittingPart;
    if (!fits(text)) return false;
    if (!hasFittingPart && node instanceof Element) found.add(node);
    return true;
  }

  const top = root instanceof Document ? root.documentElement : root;
  if (top) search(top);
  const all = found.size > 1 ? [root, ...descendants(root)] : [...found];
  return all.filter((it): it is Element => found.has(it as Element));
}

function captionsOf(element: Element): string[] {
  const labellers = labellersOf(element);
  if (labellers.length) return labellers.map(wordingOf);
  const own = element.getAttribute("aria-label");
  return own?.trim() ? [own] : labelsOf(element).map(wordingOf);
}

export function byLabel(root: Root, value: string, exact: boolean | undefined): Element[] {
  const fits = fitting(collapse(value), exact);
  return descendants(root).filter((element) => captionsOf(element).some((text) => fits(collapse(text))));
}
