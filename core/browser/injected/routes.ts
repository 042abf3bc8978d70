// A locator for an element, for a ref, or for when the recorded one no longer leads to it.
import { nameOf, roleOf } from "./aria.js";
import { collapse, selfAndAncestors } from "./dom.js";
import type { Locator, Part } from "./generated.js";
import { TEST_IDS } from "./identity.js";
import { matchesIn } from "./locate.js";
import { Rows } from "./rows.js";
import { stableClasses, UNSTABLE_NAME } from "./surroundings.js";
import { testIdAttribute } from "./test-id.js";
import { BUTTONS, textsIn } from "./text.js";

const LONGEST_ROUTE = 100;
const MOST_HOLDERS = 12;
const TEXTS_OF_ROW = 5;
/** With this many separate texts, an element holds things, and has no caption. */
const TEXTS_OF_HOLDER = 3;
const BARE_NUMBER = /^#?\d+$/;
const LANDMARKS = ["aside", "dialog", "footer", "form", "header", "main", "nav"];

const quoted = (text: string): string => `"${text.replace(/["\\]/g, "\\$&")}"`;

/** Selectors that name the element by what it is, never by where it stands. */
function selectorsFor(element: Element, ignoresText: boolean): string[] {
  const tag = CSS.escape(element.localName);
  const having = (...names: string[]): string | undefined =>
    names.every((name) => element.getAttribute(name))
      ? tag + names.map((name) => `[${name}=${quoted(element.getAttribute(name) ?? "")}]`).join("")
      : undefined;
  const isOption = element.matches("[type=radio], [type=checkbox]");
  const byName = (isOption && having("name", "value")) || having("name");
  const byContent = ignoresText ? [] : [having("href"), having("title")];
  const selectors = [idSelector(element), byName, ...byContent, ...TEST_IDS.map((it) => having(it))];
  return selectors.filter((it): it is string => !!it);
}

function idSelector(element: Element): string | undefined {
  const id = element.getAttribute("id");
  return id && !UNSTABLE_NAME.test(id) ? `#${CSS.escape(id)}` : undefined;
}

const classesOf = (element: Element | null): string[] =>
  element ? stableClasses(element).map((name) => `.${CSS.escape(name)}`) : [];

/** An icon font's character means nothing to a reader, and changes with the font. */
const usable = (text: string | null | undefined): string[] =>
  [collapse(text ?? "")].filter((it) => it && it.length <= LONGEST_ROUTE && !/\p{Co}/u.test(it));

const hasLetter = (text: string): boolean => /\p{L}/u.test(text);

/** Selectors for the element among those of its kind: by its caption, else by its own classes or its icon's. */
function selectorsOfKind(element: Element, caption: string | undefined): string[] {
  const [tag, label] = [CSS.escape(element.localName), element.getAttribute("aria-label")];
  const byClass = classesOf(element).map((name) => tag + name);
  if (label && (caption || !repeatsText(element, label))) return [`${tag}[aria-label=${quoted(label)}]`];
  if (caption) {
    const inPart = byClass.map((kind) => `${kind}:has(:text-is(${quoted(caption)}))`);
    return [`${tag}:text-is(${quoted(caption)})`, `${tag}:has-text(${quoted(caption)})`, ...inPart];
  }
  const type =
    element instanceof HTMLInputElement && element.hasAttribute("type") ? `[type=${quoted(element.type)}]` : "";
  const byIcon = classesOf(element.firstElementChild).map((icon) => `${tag}:has(> ${icon})`);
  // An icon says what its control is for. The control's own classes may only say how it looks.
  const isIcon = element.firstElementChild?.matches("i, svg") && element.childElementCount === 1;
  return [tag + type, ...(isIcon ? [...byIcon, ...byClass] : [...byClass, ...byIcon])];
}

function repeatsText(element: Element, name: string): boolean {
  return textsIn(element, TEXTS_OF_HOLDER).some((text) => name.includes(text));
}

/** Selectors for a namesake: the one in a dialog, a landmark, or another holder that has a name. */
function* selectorsInSection(element: Element, kinds: string[]): Generator<string> {
  for (const holder of [...selfAndAncestors(element)].slice(1, MOST_HOLDERS)) {
    const [tag, role, [name]] = [holder.localName, holder.getAttribute("role"), classesOf(holder)];
    const landmark = role ? `[role=${quoted(role)}]` : LANDMARKS.includes(tag) && tag;
    const section = idSelector(holder) || landmark || name;
    if (section) yield* kinds.map((control) => `${section} ${control}`);
  }
}

/** Selectors for one of many like controls: the one in the record that holds one of these texts. */
function* selectorsInRecord(record: Element, texts: string[], kinds: string[]): Generator<string> {
  const tag = CSS.escape(record.localName);
  for (const text of texts) {
    const holder = `${tag}:has(:text-is(${quoted(text)}))`;
    for (const control of kinds) {
      yield `${holder} ${control}`;
      yield `${tag}:text-is(${quoted(text)}) ${control}`;
      yield `${holder}:has(${control}):not(:has(${holder}:has(${control}))) ${control}`;
    }
  }
}

function selectorsByColumn(element: Element): string[] {
  const cell = element.closest<HTMLTableCellElement>("td, th");
  const inside = cell === element ? "" : ` ${CSS.escape(element.localName)}`;
  return cell ? [`${cell.localName}:nth-child(${cell.cellIndex + 1})${inside}`] : [];
}

const asCss = (selectors: Iterable<string>): Locator[] => Array.from(selectors, (value) => ({ by: "css", value }));

function* routesByName(element: Element, caption: string | undefined, ignoresText: boolean): Generator<Locator> {
  const options = { exact: true };
  const [role, label] = [roleOf(element), (element as HTMLInputElement).labels?.[0]?.textContent];
  const names = (text: string | null | undefined): string[] =>
    usable(text).filter((name) => !(ignoresText && repeatsText(element, name)));
  for (const name of names(role && nameOf(element)))
    yield { by: "role", value: role ?? "", options: { name, ...options } };
  for (const value of names(element.getAttribute("aria-label") ?? label)) yield { by: "label", value, options };
  for (const value of usable(element.getAttribute("placeholder"))) yield { by: "placeholder", value, options };
  if (caption) yield { by: "text", value: caption, options };
}

/** From the most durable to the least. */
function* routesTo(element: Element, ignoresText: boolean): Generator<Locator> {
  const tag = CSS.escape(element.localName);
  const goesByText = !ignoresText && !element.matches("select, textarea");
  const ownTexts = goesByText ? textsIn(element, TEXTS_OF_HOLDER) : [];
  const [wholeText] = goesByText ? usable(element.textContent) : [];
  // What a board or a canvas holds comes and goes.
  const caption = ownTexts.length < TEXTS_OF_HOLDER ? wholeText : undefined;
  for (const value of usable(element.getAttribute(testIdAttribute()))) yield { by: "testid", value };

  // In a row, an id, an address or a bare number is the record's number, which the next run may not give it.
  const rows = new Rows();
  const row = rows.rowOf(element);
  const isSkipped = (it: Element): boolean => it.matches(BUTTONS) || (ignoresText && it === element);
  // A search by a row's text is slow, and of no use if other rows have that text, or this one a like control.
  const shared = new Set(row ? rows.otherRows(row, element).flat() : []);
  const rowTexts = (row ? textsIn(row, TEXTS_OF_ROW, isSkipped).flatMap(usable) : []).filter((it) => !shared.has(it));
  const [words, numbers] = [rowTexts.filter(hasLetter), rowTexts.filter((text) => !hasLetter(text))];
  const isAloneInRow = (value: string): boolean =>
    matchesIn([], { by: "css", value }).every((it) => it === element || !row?.contains(it));
  const inRow = (texts: string[], kinds: string[]): Locator[] =>
    asCss(row && texts.length ? selectorsInRecord(row, texts, kinds.filter(isAloneInRow)) : []);
  if (BARE_NUMBER.test(caption ?? "") && element.matches("a[href]"))
    yield* inRow(words, [`a:text-matches(${quoted(BARE_NUMBER.source)})`]);
  yield* routesByName(element, caption, ignoresText);

  const kinds = selectorsOfKind(element, caption);
  yield* inRow([...words, ...numbers], ignoresText ? [...kinds, ...selectorsByColumn(element)] : kinds);
  const byMark = selectorsFor(element, ignoresText);
  yield* asCss([...byMark, ...kinds.filter((kind) => kind !== tag), ...selectorsInSection(element, kinds)]);
  if (!caption) {
    const byText = ownTexts.flatMap(usable).flatMap((text) => selectorsOfKind(element, text));
    yield* asCss([...byText, ...(wholeText ? selectorsOfKind(element, wholeText) : [])]);
  }
  yield { by: "css", value: tag };
}

/** It goes by position only if nothing else tells the element apart. */
export function routeTo(element: Element, scope: Part[], ignoresText = false): Locator {
  let positional: Locator | undefined;
  for (const locator of routesTo(element, ignoresText)) {
    const matches = matchesIn(scope, locator);
    const index = matches.indexOf(element);
    if (index === 0 && matches.length === 1) return locator;
    if (index >= 0) positional ??= { ...locator, index };
  }
  return positional ?? { by: "css", value: CSS.escape(element.localName) };
}
