// Which record and which section of the page an element belongs to.
import { nameOf, roleOf } from "./aria.js";
import { collapse, descendants, holds, selfAndAncestors } from "./dom.js";

const RECORDS = "tr, li, article, [role=row], [role=listitem], [role=article], [role=treeitem]";
const MENUS = "nav, menu, [role=navigation], [role=menu], [role=menubar], [role=tablist]";
const BUTTONS = "button, input, select, textarea, summary, [role=button], [role=checkbox], [role=switch]";
const SECTIONS = "form, fieldset, section, article, dialog, nav, aside, tr, li, [role=dialog], [role=group]";
const NAMED_ROLES = ["form", "group", "region", "dialog", "alertdialog", "radiogroup", "tabpanel", "search", "table"];
const LANDMARK_ROLES = ["banner", "navigation", "complementary", "contentinfo"];
const CARD_CLASS = /(^|[-_])(card|tile)$|^(list-)?(group-)?item$/i;

const SHOWN_CHARS = 200;
/** An ancestor with more text than this is a page, not a record. */
const LONGEST_RECORD = 5000;

/** The pieces of text that are drawn inside `root`. `withControls` adds captions and values. */
export function textsIn(root: Element, withControls: boolean, skipped: Element[] = []): string[] {
  const texts: string[] = [];
  const visit = (node: Node): void => {
    if (node instanceof Text) texts.push(node.data);
    if (!(node instanceof Element) || skipped.includes(node) || getComputedStyle(node).display === "none") return;
    if (node.matches(BUTTONS) && !withControls) return;
    if (node instanceof HTMLImageElement) texts.push(node.alt);
    if (node.matches("input[type=text], input:not([type]), input[type=email]"))
      texts.push((node as HTMLInputElement).value);
    const children =
      node instanceof HTMLSlotElement ? node.assignedNodes({ flatten: true }) : (node.shadowRoot ?? node).childNodes;
    children.forEach(visit);
  };
  visit(root);
  return texts.map(collapse).filter(Boolean);
}

/** Long text is cut, and still differs wherever the whole does. */
export function abridged(text: string): string {
  if (text.length <= SHOWN_CHARS) return text;
  const hash = [...text].reduce((sum, character) => (Math.imul(sum, 31) + (character.codePointAt(0) ?? 0)) >>> 0, 0);
  return `${[...text].slice(0, SHOWN_CHARS).join("")}… ${hash.toString(36)}`;
}

/** A button's or a field's own caption may be reworded. The text of a link or a cell is the record's own. */
function textsOf(record: Element, element: Element): [plain: string, rich: string] {
  const isNamedByLabel = element.matches("input:not([type=checkbox], [type=radio]), select, textarea");
  const labels = isNamedByLabel ? [...((element as HTMLInputElement).labels ?? [])] : [];
  const own = element.matches(BUTTONS) ? [element, ...labels] : [];
  return [textsIn(record, false, own).join(" "), textsIn(record, true, own).join(" ")];
}

function twinsOf(element: Element): Element[] {
  const likeness = (it: Element): string => nameOf(it) || collapse(it.textContent ?? "");
  const [role, name] = [roleOf(element), likeness(element)];
  if (!role && !name) return [];
  const isTwin = (it: Element): boolean =>
    it.localName === element.localName && roleOf(it) === role && likeness(it) === name && it.checkVisibility();
  return descendants(document).filter((it) => isTwin(it) && !holds(it, element) && !holds(element, it));
}

/** A row or a list item, else the largest part of the page that holds no twin of the element. */
export function recordOf(element: Element): { record: Element; context: string } | undefined {
  const twins = twinsOf(element);
  const own = [...selfAndAncestors(element)].filter((it) => !twins.some((twin) => holds(it, twin)));
  const marked = own.filter((it) => it.matches(RECORDS) && !it.closest(MENUS));
  for (const record of [...marked, ...(twins.length ? own.slice(-1) : [])]) {
    const [plain, rich] = textsOf(record, element);
    const isShared = (other: Element): boolean => other !== record && textsIn(other, false).join(" ") === plain;
    const context = plain && ![...(record.parentElement?.children ?? [])].some(isShared) ? plain : rich;
    if (context) return { record, context: abridged(context) };
  }
  return undefined;
}

/** A lone card is known only by its class, and is told from others by its heading if it has one. */
export function cardContext(element: Element): string | undefined {
  const card = [...selfAndAncestors(element)]
    .slice(1)
    .find((it) => [...it.classList].some((name) => CARD_CLASS.test(name)));
  if (!card || card.closest(MENUS)) return undefined;
  return (
    (card.querySelector("h1, h2, h3, h4, h5, h6") ? sectionOf(element) : abridged(textsOf(card, element)[0])) ||
    undefined
  );
}

/** Every text that could be this element's context, however its wrappers have changed. */
export function possibleContexts(element: Element): string[] {
  const contexts = new Set([sectionOf(element)]);
  for (const holder of selfAndAncestors(element)) {
    const texts = textsOf(holder, element);
    for (const text of texts) contexts.add(abridged(text));
    if (texts[0].length > LONGEST_RECORD) break;
  }
  return [...contexts];
}

/** The name of the nearest group or landmark, or the heading that the element is under. A page's title is none. */
export function sectionOf(element: Element): string {
  for (const holder of [...selfAndAncestors(element)].slice(1)) {
    const role = roleOf(holder) ?? "";
    const name = [...NAMED_ROLES, ...LANDMARK_ROLES].includes(role) && nameOf(holder);
    const isAbove = (heading: Element): boolean =>
      !holds(heading, element) &&
      heading.checkVisibility() &&
      !!(heading.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING) &&
      holds(heading.closest(SECTIONS) ?? holder, element);
    const heading = name ? undefined : [...holder.querySelectorAll("h2, h3, h4, h5, h6")].findLast(isAbove);
    const label = name || (heading && nameOf(heading)) || (LANDMARK_ROLES.includes(role) && role);
    if (label) return abridged(label);
  }
  return "";
}
