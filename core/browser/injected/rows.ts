// Which row or card an element belongs to. The engine picks the words that tell it from the others.
import { nameOf, roleOf } from "./aria.js";
import { collapse, descendants, drawnParent, holds, selfAndAncestors } from "./dom.js";
import { BUTTONS, textsIn } from "./text.js";

export const ROWS = "tr, li, article, [role=row], [role=listitem], [role=article], [role=treeitem]";
const MENUS = "nav, menu, [role=navigation], [role=menu], [role=menubar], [role=tablist], [role=listbox]";
const CARD_CLASS = /(^|[-_])(card|tile)$|^(list-)?(group-)?item$/i;
const MOST_PIECES = 24;
/** A control with this many texts is itself an entry of a list. */
const LEAST_PIECES_OF_ENTRY = 3;
const SHAPE_DEPTH = 3;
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

function captionOf(element: Element): string {
  return nameOf(element) || (element.matches("select, textarea") ? "" : collapse(element.textContent ?? ""));
}

/** Answers for one unchanging state of the page. */
export class Rows {
  #byTag = new Map<string, Map<string, Likeness>>();
  #all: Element[] | undefined;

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
    const own = this.#ownAncestors(element);
    const marked = own.find(
      (it) => isCard(it) && !isMenuEntry(it) && !it.closest("thead") && this.#plainTexts(it, element).length,
    );
    const largest = own.at(-1);
    return marked ?? (largest && this.#hasTwinBuiltAlike(element, largest) ? largest : undefined);
  }

  /** Records are drawn from one template. A namesake in a toolbar or a dialog is not. */
  #hasTwinBuiltAlike(element: Element, row: Element): boolean {
    const [likeness, depth] = [this.#likeness(element), [...selfAndAncestors(element)].indexOf(row) + 1];
    const shapeOf = (it: Element): string =>
      [...selfAndAncestors(it)]
        .slice(0, Math.min(depth, SHAPE_DEPTH))
        .map((holder) => holder.localName)
        .join();
    const [shape, levels] = [shapeOf(element), [...selfAndAncestors(element)].length];
    const isAlike = (twin: Element): boolean =>
      !row.contains(twin) && shapeOf(twin) === shape && Math.abs([...selfAndAncestors(twin)].length - levels) <= 1;
    return likeness.members.some(isAlike);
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
    const isRecord = (it: Element): boolean => siblingsLike(it).length > 0 && this.#plainTexts(it, element).length > 0;
    const inside = [...selfAndAncestors(element)].slice(1).filter((it) => it !== row && holds(row, it));
    return (isCard(row) ? undefined : inside.find(isRecord)) ?? row;
  }

  /** For an element in no known row, the texts around it. It may be the last of its kind, in a list with no markup. */
  looseTexts(element: Element): string[] {
    const own = textsIn(element, MOST_PIECES);
    if (own.length >= LEAST_PIECES_OF_ENTRY) return own;
    const holders = this.#ownAncestors(element).slice(1, 5);
    const hasText = (it: Element): boolean => this.#plainTexts(it, element).some((text) => text !== captionOf(element));
    const holder = holders.find((it) => isCard(it) || hasText(it));
    return holder ? this.textsOf(holder, element) : [];
  }

  /** The texts of the rows that it must be told from. */
  otherRows(row: Element, element: Element): string[][] {
    const twins = this.#likeness(element).members.filter((it) => !row.contains(it));
    const ofTwins = twins.slice(0, MOST_SIBLINGS).map((twin) => this.rowOf(twin));
    const siblings = isCard(row) ? [...(row.parentElement?.children ?? [])].filter(isCard) : siblingsLike(row);
    const others = new Set([...ofTwins, ...siblings.slice(0, MOST_SIBLINGS)]);
    return [...others].flatMap((it) => (it && it !== row && !it.contains(row) ? [textsIn(it, MOST_PIECES * 2)] : []));
  }

  #plainTexts(row: Element, element: Element): string[] {
    const isLabelled = element.matches("input:not([type=checkbox], [type=radio]), select, textarea");
    const labels: Element[] = isLabelled ? [...((element as HTMLInputElement).labels ?? [])] : [];
    // A row is not named by the menu or the children that it holds.
    const isSublist = (it: Element): boolean => it !== row && it.matches("ul, ol, [role=menu]") && !holds(it, element);
    return textsIn(row, MOST_PIECES, (it) => it.matches(BUTTONS) || labels.includes(it) || isSublist(it));
  }

  /** From the element outwards, for as long as no twin is taken in. */
  #ownAncestors(element: Element): Element[] {
    const likeness = this.#likeness(element);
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

  #likeness(element: Element): Likeness {
    const keyOf = (it: Element): string => {
      const [role, caption] = [roleOf(it), captionOf(it)];
      return `${role} ${caption} ${role || caption ? "" : it.getAttribute("class")}`;
    };
    let groups = this.#byTag.get(element.localName);
    if (!groups) {
      groups = new Map();
      this.#byTag.set(element.localName, groups);
      for (const other of this.everything) {
        // A large container is nobody's twin, and its text is costly to read.
        if (other.localName !== element.localName || other.childElementCount > 10 || !other.checkVisibility()) continue;
        const key = keyOf(other);
        const group = groups.get(key) ?? { members: [] };
        group.members.push(other);
        groups.set(key, group);
      }
    }
    return groups.get(keyOf(element)) ?? { members: [] };
  }
}
