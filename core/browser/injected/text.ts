// The text that a part of the page shows.
import { collapse, displayOf, drawnChildren, selfAndAncestors } from "./dom.js";
import { remembered } from "./memory.js";

export const BUTTONS = "button, input, select, textarea, summary, [role=button], [role=checkbox], [role=switch]";
const UNREAD = "script, style, noscript, template, option, optgroup";
const TEXT_INPUTS = "input[type=text], input:not([type]), input[type=email]";
const SHOWN_CHARS = 200;
const EXCERPT_MARGIN = 40;

const isRead = remembered((element: Element): boolean => !element.matches(UNREAD) && displayOf(element) !== "none");

/** What an element draws, in order: its own texts, and the elements to look into. */
const contentOf = remembered((element: Element): (string | Element)[] => {
  const own = element instanceof HTMLImageElement ? [element.alt] : [];
  if (element.matches(TEXT_INPUTS)) own.push((element as HTMLInputElement).value);
  const children =
    element instanceof HTMLSlotElement ? element.assignedNodes({ flatten: true }) : drawnChildren(element);
  return [...own, ...children].flatMap(readable);
});

function readable(part: Node | string): (string | Element)[] {
  if (part instanceof Element) return [part];
  const text = typeof part === "string" ? part : part instanceof Text ? part.data : "";
  return text.trim() ? [collapse(text)] : [];
}

/** The pieces of text that are drawn inside `root`, up to `limit` of them. Nothing inside a skipped element counts. */
export function textsIn(root: Node, limit: number, isSkipped: (element: Element) => boolean = () => false): string[] {
  const texts: string[] = [];
  const visit = (parts: (string | Element)[]): void => {
    for (const part of parts) {
      if (texts.length >= limit) return;
      if (typeof part === "string") texts.push(part);
      else if (isRead(part) && !isSkipped(part)) visit(contentOf(part));
    }
  };
  visit(readable(root));
  return texts;
}

/** Long text is cut, and still differs wherever the whole does. */
export function abridged(text: string): string {
  if (text.length <= SHOWN_CHARS) return text;
  const hash = [...text].reduce((sum, character) => (Math.imul(sum, 31) + (character.codePointAt(0) ?? 0)) >>> 0, 0);
  return `${[...text].slice(0, SHOWN_CHARS).join("")}… ${hash.toString(36)}`;
}

/** Each place where `wanted` stands in `text`, as what comes just before and just after it. */
export function excerptsOf(text: string, wanted: string): [string, string][] {
  const [whole, part] = [collapse(text).toLowerCase(), collapse(wanted).toLowerCase()];
  const excerpts: [string, string][] = [];
  for (let at = whole.indexOf(part); part && at >= 0 && excerpts.length < 10; at = whole.indexOf(part, at + 1)) {
    const end = at + part.length;
    excerpts.push([whole.slice(Math.max(0, at - EXCERPT_MARGIN), at), whole.slice(end, end + EXCERPT_MARGIN)]);
  }
  return excerpts;
}

/** The run of text that an element is part of. In `not <b>saved</b>`, the bold word alone would mislead. */
export function lineOf(element: Element): { before: string; own: string } {
  // biome-ignore lint/performance/useDomNodeTextContent: textContent joins the words of neighbouring blocks
  const own = element instanceof HTMLElement ? element.innerText : (element.textContent ?? "");
  const isInline = (node: Node): boolean => !(node instanceof Element) || getComputedStyle(node).display === "inline";
  let before = "";
  for (const holder of selfAndAncestors(element)) {
    if (!isInline(holder)) break;
    for (let node = holder.previousSibling; node && before.length < EXCERPT_MARGIN; node = node.previousSibling) {
      if (!isInline(node) || node.nodeName === "BR") return { before, own };
      if (!(node instanceof Comment)) before = node.textContent + before;
    }
  }
  return { before, own };
}
