// Which element a person means, and what a recording keeps of it.
import { withAriaCache } from "./aria.js";
import { collapse, descendants, drawnParent, selfAndAncestors } from "./dom.js";
import { CONTROLS, controlOf } from "./forms.js";
import type { Deed, Identity, Locator, Point, Purpose, ShownText, Subject } from "./generated.js";
import { isElementVisible } from "./hidden.js";
import { routeTo } from "./routes.js";
import { survey } from "./survey.js";

const CLICKABLE = `${CONTROLS}, label, summary, [role=tab], [role^=menuitem], [role=option]`;
const UNTYPED = "[type=checkbox], [type=radio], [type=submit], [type=button], [type=reset], [type=image], [type=file]";
const NOTICES = "[role=alert], [role=status], [aria-live], output, [class*=success], [class*=toast], [class*=message]";
const MOST_TEXTS = 1500;
const LONGEST_TEXT = 120;

export const isField = (element: Element): element is HTMLInputElement =>
  element.matches(`textarea, input:not(${UNTYPED})`);

export const isCode = (element: Element): boolean => !!element.closest(".monaco-editor, .CodeMirror, .cm-editor");

export const isEditor = (element: Element): boolean =>
  isCode(element) || (element as HTMLElement).isContentEditable || !!(element as { editContext?: unknown }).editContext;

/** A field that opens a list needs its click and its Tab, where a plain one needs only its text. */
export const isPlainField = (element: Element): boolean =>
  isField(element) &&
  !isCode(element) &&
  !element.matches("[readonly], [role=combobox], [aria-haspopup], [aria-autocomplete]");

export function isLarge(element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  return width * height > (innerWidth * innerHeight) / 8;
}

/** The control around what the pointer hit, else the element that gives it its cursor. */
export function pointedAt(hit: Element): Element {
  const path = [...selfAndAncestors(hit)];
  const editor = path.findLast((it) => (it as HTMLElement).isContentEditable);
  const control = editor ?? path.find((it) => it.matches(CLICKABLE));
  if (control && (editor || !isLarge(control))) return control;
  const hasHand = (it: Element | null): boolean => !!it && getComputedStyle(it).cursor === "pointer";
  const owner = hasHand(hit) ? path.find((it) => !hasHand(drawnParent(it))) : undefined;
  return owner && !isLarge(owner) ? owner : hit;
}

export function positionIn(element: Element, { clientX, clientY }: MouseEvent): Point {
  const { x, y, width, height } = element.getBoundingClientRect();
  const within = (offset: number, size: number): number => Math.floor(Math.max(0, Math.min(offset, size)));
  return { x: within(clientX - x - element.clientLeft, width), y: within(clientY - y - element.clientTop, height) };
}

/** It is read at once, before the page has handled the input. */
export function subjectOf(element: Element, purpose: Purpose): Subject {
  return withAriaCache(() => {
    const locator = routeTo(element, [], isEditor(element));
    const candidatesLike = (like: Identity | null) => {
      const { look } = survey({ path: [locator], purpose, like, describes_rows: true });
      return look.outcome === "surveyed" && look.match_count === 1 ? look.candidates : [];
    };
    const [only] = candidatesLike(null);
    return { locator, purpose, candidates: only ? candidatesLike(only.identity) : [] };
  });
}

/** What can be asserted of an element as it is now. */
export function claimAbout(picked: Element, isPassword: (field: Element) => boolean): Deed {
  const control = controlOf(picked);
  const claim = (locator: Locator, facts = {}): Deed => ({ did: "pick", locator, facts });
  if (control.matches("input[type=checkbox], input[type=radio]"))
    return claim(routeTo(control, []), { checked: (control as HTMLInputElement).checked });
  if (isField(control) || control instanceof HTMLSelectElement)
    return claim(routeTo(control, []), isPassword(control) ? {} : { value: control.value });
  // biome-ignore lint/performance/useDomNodeTextContent: only what is drawn is asserted
  const lines = ((picked as HTMLElement).innerText ?? picked.textContent).split("\n");
  const text = lines.map(collapse).find(Boolean)?.split(" ").slice(0, 20).join(" ");
  const apartFromText = routeTo(picked, [], true);
  const isDurable = apartFromText.index === undefined && apartFromText.value !== picked.localName;
  return claim(isDurable ? apartFromText : routeTo(picked, []), text ? { text } : {});
}

/** The short texts that the page shows, each of which works as a locator. */
export function shownTexts(): ShownText[] {
  const hasOwnText = (it: Element) => [...it.childNodes].some((node) => node instanceof Text && node.data.trim());
  const holders = descendants(document).filter((it) => hasOwnText(it) && !it.matches("textarea, option"));
  const texts = holders.flatMap((it) => {
    const text = collapse(it.textContent);
    if (text.length > LONGEST_TEXT || !isElementVisible(it)) return [];
    return [{ text, is_notice: !!it.closest(NOTICES), is_heading: !!it.closest("h1, h2, h3, [role=heading]") }];
  });
  return texts.slice(0, MOST_TEXTS);
}
