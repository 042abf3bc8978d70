// Which row or card an element belongs to. The engine picks the words that tell it from the others.
import { nameOf, roleOf } from "./aria.js";
import { MANY_ELEMENTS } from "./content-rules.js";
import { collapse, descendants, drawnParent, holds, isWrapper, queryAll, selfAndAncestors } from "./dom.js";
import type { Identity } from "./generated.js";
import { labelsOf, possiblyNamed } from "./names.js";
import { BUTTONS, textsIn } from "./text.js";

export const ROWS = "tr, li, article, [role=row], [role=listitem], [role=article], [role=treeitem]";
const MENUS = "nav, menu, [role=navigation], [role=menu], [role=menubar], [role=tablist], [role=listbox]";
const CARD_CLASS = /(^|[-_])(card|tile)$|^(list-)?(group-)?item$/i;
const MOST_PIECES = 24;
/** A control with this many texts is itself an entry of a list. */
const LEAST_PIECES_OF_ENTRY = 3;
const SHAPE_DEPTH = 3;
const LOOSE_DEPTH = 4;
const FEW_LOOKS = 3;
const MOST_SIBLINGS = 200;

/** Elements that look alike: the same tag, role and name. */
interface Likeness {
  members: Element[];
  /** How many members each of their ancestors holds. */
  counts?: Map<Element, number>;
}

function isCard(element: Element): boolean {
  return element.matches(ROWS) || [...element.classList].some((name) => CARD_CLASS.test(name));
}

/** A lone card around a form with several fields is a page's layout, and its heading names no record. */
function isFormPanel(card: Element): boolean {
  const fields = card.matches(ROWS)
    ? []
    : card.querySelectorAll("form :is(input:not([type=hidden]), select, textarea)");
  return fields.length > 1 && ![...(card.parentElement?.children ?? [])].some((it) => it !== card && isCard(it));
}

function isMenuEntry(element: Element): boolean {
  return !element.matches("tr") && !!element.closest(MENUS);
}

/** Those of its siblings that come from the same template. The cells of a row are no records. */
function siblingsLike(element: Element): Element[] {
  const isAlike = (it: Element): boolean =>
    it !== element &&
    it.localName === element.localName &&
    it.classList[0] === element.classList[0] &&
    !!it.textContent?.trim();
  return element.matches("td, th") ? [] : [...(element.parentElement?.children ?? [])].filter(isAlike);
}

/** The tags that lead down to the first text inside it. */
function openingOf(element: Element): string {
  const first = [...element.childNodes].find((it) => !(it instanceof Comment) && it.textContent?.trim());
  return first instanceof Element ? `${first.localName} ${openingOf(first)}` : "";
}

/** The tag and first class of what holds it together with something else. Empty if that has no class. */
function templateOf(element: Element): string {
  const holder = [...selfAndAncestors(element)].slice(1).find((it) => !isWrapper(it));
  return holder?.classList[0] ? `${holder.localName}.${holder.classList[0]}` : "";
}

function captionOf(element: Element): string {
  return nameOf(element) || (element.matches("select, textarea") ? "" : collapse(element.textContent ?? ""));
}

/** What twins of one tag have in common. */
function lookOf(element: Element): string {
  const [role, caption] = [roleOf(element) ?? "", captionOf(element)];
  return role || caption ? `${role} ${caption}` : `.${element.getAttribute("class")}`;
}

/** Its look and caption, by what a hidden element has too. */
function wordingOf(element: Element): string {
  return [
    ...["class", "aria-label", "title"].map((name) => element.getAttribute(name)),
    element.textContent?.trim(),
  ].join();
}

/** Whether it is hidden, alone or with its fellow controls, inside something that is shown. */
function isHiddenInShownRow(element: Element): boolean {
  const outermost = [...selfAndAncestors(element)].findLast((it) => !it.checkVisibility());
  const isToolbar = (it: Element): boolean => [...it.children].every((child) => child.matches(BUTTONS));
  return outermost === element || (outermost === element.parentElement && isToolbar(outermost));
}

function possiblyLike(look: string, elements: Element[]): Element[] {
  const [, role = "", caption = ""] = /^(\w*) (.*)/s.exec(look) ?? [];
  const ofRole = elements.filter((it) => (roleOf(it) ?? "") === role);
  return possiblyNamed(ofRole, caption);
}

/** Answers for one unchanging state of the page. */
export class Rows {
  #byTag = new Map<string, { groups: Map<string, Likeness>; isWhole: boolean }>();
  #byClass = new Map<string, Map<string, Element[]>>();
  #all: Element[] | undefined;
  #recorded: Identity | undefined;

  /** The twins of the `recorded` element still mark out the rows when it has itself changed its tag or caption. */
  constructor(recorded?: Identity) {
    this.#recorded = recorded;
  }

  get everything(): Element[] {
    this.#all ??= descendants(document);
    return this.#all;
  }

  /** The others that look like it. */
  twinCount(element: Element): number {
    return this.#likeness(element).members.filter((it) => !it.contains(element) && !element.contains(it)).length;
  }

  /** A marked row or card, else the largest part of the page that holds no twin, if a twin lies in one like it. */
  rowOf(element: Element): Element | undefined {
    const own = this.#likeness(element);
    const marked = this.#ownAncestors(element, own).find(
      (it) =>
        isCard(it) &&
        !isMenuEntry(it) &&
        !isFormPanel(it) &&
        !it.closest("thead") &&
        this.#plainTexts(it, element).length,
    );
    if (marked) return marked;
    const { tag = "", role = "", name, text = "", twins } = this.#recorded ?? {};
    const isAlone = own.members.length <= 1;
    if (!isAlone) return this.#rowAmong(own, element);
    return this.#rowAmong(twins ? this.#group(tag, `${role} ${name || text}`) : this.#rowMarkers(element), element);
  }

  /** Records are drawn from one template. A namesake in a toolbar or a dialog is not. */
  #rowAmong(likeness: Likeness, element: Element): Element | undefined {
    const own = this.#ownAncestors(element, likeness);
    const row = own.at(-1);
    const shapeOf = (it: Element): string =>
      [...selfAndAncestors(it)]
        .slice(1, Math.min(own.length, SHAPE_DEPTH))
        .map((holder) => holder.localName)
        .join();
    const levelsOf = (it: Element): number => [...selfAndAncestors(it)].length;
    const [shape, levels, template] = [shapeOf(element), levelsOf(element), templateOf(element)];
    const isAlike = (twin: Element): boolean =>
      (!!template && templateOf(twin) === template) ||
      (shapeOf(twin) === shape && Math.abs(levelsOf(twin) - levels) <= 1);
    // A row holds more than the element.
    const hasMore = own.slice(1).some((it) => !isWrapper(it));
    return hasMore && likeness.members.some((twin) => !row?.contains(twin) && isAlike(twin)) ? row : undefined;
  }

  /** A row's title comes first, then its plain text, then the captions and values of its other controls. */
  textsOf(row: Element, element: Element): string[] {
    const all = textsIn(row, MOST_PIECES, (it) => it === element && it.matches(BUTTONS));
    const plain = this.#plainTexts(row, element);
    const leading = all.slice(0, Math.max(0, all.indexOf(plain[0] ?? "")));
    return [...new Set([...(leading.length >= LEAST_PIECES_OF_ENTRY ? leading : []), ...plain, ...all])];
  }

  /**
   * How far the row reaches for certain. When a record loses its control, its neighbour's largest part with no twin
   * takes that record in.
   */
  coreOf(row: Element, element: Element): Element {
    const inside = [...selfAndAncestors(element)].slice(1).filter((it) => it !== row && holds(row, it));
    return (isCard(row) ? undefined : inside.find((it) => this.#isRecord(it, element))) ?? row;
  }

  /** For an element in no known row, the texts around it. It may be the last of its kind, in a list with no markup. */
  looseTexts(element: Element): string[] {
    const own = textsIn(element, MOST_PIECES);
    if (own.length >= LEAST_PIECES_OF_ENTRY) return own;
    const all = this.#ownAncestors(element, this.#likeness(element)).slice(1);
    const tooFar = all.filter((it) => !isWrapper(it))[LOOSE_DEPTH];
    const holders = tooFar ? all.slice(0, all.indexOf(tooFar)) : all;
    const hasText = (it: Element): boolean => this.#plainTexts(it, element).some((text) => text !== captionOf(element));
    const holder = holders.find((it) => isCard(it) || hasText(it) || this.#isRecordOfControls(it, element));
    return holder ? this.textsOf(holder, element) : [];
  }

  /** The texts of the rows that it must be told from. */
  otherRows(row: Element, element: Element): string[][] {
    const twins = this.#rowMarkers(element).members.filter((it) => !row.contains(it));
    const ofTwins = twins.slice(0, MOST_SIBLINGS).map((twin) => this.rowOf(twin));
    const siblings = isCard(row) ? [...(row.parentElement?.children ?? [])].filter(isCard) : siblingsLike(row);
    const others = new Set([...ofTwins, ...siblings.slice(0, MOST_SIBLINGS)]);
    return [...others].flatMap((it) => (it && it !== row && !it.contains(row) ? [textsIn(it, MOST_PIECES * 2)] : []));
  }

  #isRecord(part: Element, element: Element): boolean {
    const hasPlainText = siblingsLike(part).length > 0 && this.#plainTexts(part, element).length > 0;
    return hasPlainText || this.#isRecordOfControls(part, element);
  }

  /** A record's name may be a control too, as in an accordion. It then opens the record, as it does the next one. */
  #isRecordOfControls(part: Element, element: Element): boolean {
    const siblings = siblingsLike(part);
    const [name] = siblings.length ? textsIn(part, 1) : [];
    const isRepeated = (it: Element): boolean => openingOf(it) === openingOf(part) && textsIn(it, 1)[0] !== name;
    return !!name && name !== textsIn(element, 1)[0] && siblings.some(isRepeated);
  }

  #plainTexts(row: Element, element: Element): string[] {
    const isLabelled = element.matches("input:not([type=checkbox], [type=radio]), select, textarea");
    const labels: Element[] = isLabelled ? labelsOf(element) : [];
    // A row is not named by the menu or the children that it holds.
    const isSublist = (it: Element): boolean => it !== row && it.matches("ul, ol, [role=menu]") && !holds(it, element);
    return textsIn(row, MOST_PIECES, (it) => it.matches(BUTTONS) || labels.includes(it) || isSublist(it));
  }

  /** From the element outwards, for as long as no twin is taken in. */
  #ownAncestors(element: Element, likeness: Likeness): Element[] {
    if (!likeness.counts) {
      likeness.counts = new Map();
      // A wrapper with the same text as its child is no twin of it.
      const wrappers = new Set(likeness.members.map(drawnParent));
      for (const member of likeness.members.filter((it) => !wrappers.has(it)))
        for (const holder of selfAndAncestors(member))
          likeness.counts.set(holder, (likeness.counts.get(holder) ?? 0) + 1);
    }
    const { counts } = likeness;
    const ownCount = counts.get(element) ?? 0;
    return [...selfAndAncestors(element)].filter((it) => (counts.get(it) ?? 0) <= ownCount);
  }

  /** Its twins. A lone button's may be hidden: until their row is hovered, or with the field that describes each. */
  #rowMarkers(element: Element): Likeness {
    const shown = this.#likeness(element);
    const [name] = element.classList;
    if (shown.members.length > 1 || !name || !element.matches(`a, ${BUTTONS}`)) return shown;
    const ofClass = this.#byClass.get(name) ?? Map.groupBy(document.getElementsByClassName(name), wordingOf);
    this.#byClass.set(name, ofClass);
    const subject = element.getAttribute("aria-describedby");
    const isOfOtherRecord = (it: Element): boolean =>
      (!!subject && (it.getAttribute("aria-describedby") ?? subject) !== subject) || isHiddenInShownRow(it);
    const isApart = (it: Element): boolean => !element.parentElement?.contains(it);
    const hidden = ofClass.get(wordingOf(element))?.filter((it) => isApart(it) && isOfOtherRecord(it)) ?? [];
    return hidden.length ? { members: [element, ...hidden] } : shown;
  }

  #likeness(element: Element): Likeness {
    return this.#group(element.localName, lookOf(element));
  }

  /** The first few looks of a tag are sought one by one. After that it pays to sort all its elements. */
  #group(tag: string, look: string): Likeness {
    const known = this.#byTag.get(tag) ?? { groups: new Map<string, Likeness>(), isWhole: false };
    this.#byTag.set(tag, known);
    if (!known.isWhole && !known.groups.has(look)) {
      const all = tag ? queryAll(document, CSS.escape(tag)) : [];
      known.isWhole = known.groups.size >= FEW_LOOKS || all.length < MANY_ELEMENTS;
      // A large container is nobody's twin, and its text is costly to read.
      const isEligible = (it: Element): boolean => it.childElementCount <= 10 && it.checkVisibility();
      const sorted = Map.groupBy((known.isWhole ? all : possiblyLike(look, all)).filter(isEligible), lookOf);
      for (const key of known.isWhole ? sorted.keys() : [look])
        known.groups.set(key, { members: sorted.get(key) ?? [] });
    }
    return known.groups.get(look) ?? { members: [] };
  }
}
