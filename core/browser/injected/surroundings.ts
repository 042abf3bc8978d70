// What lies around an element, and what shows that a page is still the same page.
import { isHiddenFromAria, nameOf, roleOf } from "./aria.js";
import { collapse, holds, isWrapper, queryAll, selfAndAncestors } from "./dom.js";
import { isElementVisible } from "./hidden.js";
import { matchesIn } from "./locate.js";
import { ROWS } from "./rows.js";
import { abridged, textsIn } from "./text.js";

const HEADINGS = "h2, h3, h4, h5, h6";
const SECTIONS = "form, fieldset, section, article, dialog, nav, aside, tr, li, [role=dialog], [role=group]";
const NAMED_ROLES = ["form", "group", "region", "dialog", "alertdialog", "radiogroup", "tabpanel", "search", "table"];
const LANDMARK_ROLES = ["banner", "navigation", "complementary", "contentinfo"];
const FRAME_OF_PAGE = "nav, header, footer, aside, [role=navigation], [role=banner], [role=contentinfo]";
const SIGNS = `h1, ${HEADINGS}, [role=heading], th, legend, label, button, a, summary, [role=button], [role=tab], p, li`;
const MOST_HOLDERS = 6;

/** Names that a build tool or a framework made up, and those of passing states. */
export const UNSTABLE_NAME =
  /\d{3}|[:[/]|^(css|sc|jss|svelte|ng|ember|emotion)-|(^|[-_])(?=[a-z]*\d[a-z]+\d|[a-z]+\d[a-z]{2})[a-z\d]{5,}$|(^|-)(active|focus|focused|focus-visible|hover|selected|open|disabled|checked|dirty|touched|pristine|valid|invalid)$/i;

export function stableClasses(element: Element): string[] {
  return [...element.classList].filter((name) => !UNSTABLE_NAME.test(name)).slice(0, 5);
}

/** The name of the nearest group or landmark, or the heading that the element is under. A page's title is none. */
export function sectionOf(element: Element, headingsIn: Map<Element, Element[]>): string {
  for (const holder of [...selfAndAncestors(element)].slice(1)) {
    const role = roleOf(holder) ?? "";
    const name = [...NAMED_ROLES, ...LANDMARK_ROLES].includes(role) && nameOf(holder);
    if (name) return abridged(name);
    const isAbove = (heading: Element): boolean =>
      !!(heading.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING) &&
      !heading.contains(element) &&
      holds(heading.closest(SECTIONS) ?? holder, element) &&
      heading.checkVisibility();
    if (!headingsIn.has(holder)) headingsIn.set(holder, [...holder.querySelectorAll(HEADINGS)]);
    const heading = headingsIn.get(holder)?.findLast(isAbove);
    const label = (heading && nameOf(heading)) || (LANDMARK_ROLES.includes(role) && role);
    if (label) return abridged(label);
  }
  return "";
}

/** From the inside out: the ids of what holds it, else their landmark roles or first classes. */
export function holdersOf(element: Element): string[] {
  const nameOfHolder = (holder: Element, depth: number): string | undefined => {
    const id = holder.getAttribute("id");
    if (id && !UNSTABLE_NAME.test(id)) return `#${id}`;
    if (holder.matches(`main, form, dialog, ${FRAME_OF_PAGE}, [role=main], [role=dialog], [role=menu]`))
      return holder.getAttribute("role") ?? holder.localName;
    const [name] = depth < 3 ? stableClasses(holder) : [];
    return name && `.${name}`;
  };
  const holders = [...selfAndAncestors(element)].slice(1).filter((it) => !it.matches("html, body"));
  return holders.flatMap((holder, depth) => nameOfHolder(holder, depth) ?? []).slice(0, MOST_HOLDERS);
}

/** The nearest text before the element and the nearest after it. */
export function besideOf(element: Element): string[] {
  const hasSiblings = ({ parentElement }: Element): boolean => !parentElement || !isWrapper(parentElement);
  const holders = [...selfAndAncestors(element)].filter(hasSiblings).slice(0, 4);
  const nearest = (side: "previousSibling" | "nextSibling"): string => {
    for (const holder of holders) {
      for (let node = holder[side], tried = 0; node && tried < 8; node = node[side], tried++) {
        const texts = textsIn(node, side === "nextSibling" ? 1 : 12, (it) => it.matches("input, textarea"));
        if (texts.length) return texts.at(-1)?.slice(0, 60) ?? "";
      }
    }
    return "";
  };
  return [nearest("previousSibling"), nearest("nextSibling")];
}

function signsIn(root: Element): { element: Element; text: string }[] {
  const isUsable = (it: Element): boolean => !isHiddenFromAria(it) && isElementVisible(it) && !it.closest("[inert]");
  const signs = queryAll(root, SIGNS).filter(isUsable);
  return signs.map((element) => ({ element, text: nameOf(element) || collapse(element.textContent ?? "") }));
}

/** Some fixed texts of the page's main part. An error page, a blank page or a dialog in front would lack them. */
export function landmarks(): string[] {
  const [main] = [...matchesIn([], "dialog"), ...matchesIn([], "main"), document.body ?? document.documentElement];
  const signs = signsIn(main as Element).filter(({ text }) => /^\D{2,60}$/.test(text));
  const rank = ({ element }: { element: Element }): number => {
    if (element.closest(FRAME_OF_PAGE) && !element.matches("h1")) return 3;
    if (element.matches("p") || (element.closest(ROWS) && !element.closest("thead"))) return 2;
    return element.matches(`h1, ${HEADINGS}, [role=heading]`) ? 0 : 1;
  };
  const ranked = signs.map((sign) => ({ ...sign, rank: rank(sign) })).sort((one, other) => one.rank - other.rank);
  const fixed = ranked.filter((sign) => sign.rank < 2);
  return [...new Set((fixed.length ? fixed : ranked).map(({ text }) => text))].slice(0, 8);
}

/** Those of `texts` that the page shows. */
export function shownAmong(texts: string[]): string[] {
  const lettersOf = (text: string): string => text.toLowerCase().replace(/[^\p{L}]/gu, "") || text;
  const shown = new Set(signsIn(document.documentElement).map(({ text }) => lettersOf(text)));
  return texts.filter((text) => shown.has(lettersOf(text)));
}
