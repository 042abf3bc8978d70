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
const LANDMARKS = ["aside", "dialog", "footer", "form", "header", "main", "nav"];

const quoted = (text: string): string => `"${text.replace(/["\\]/g, "\\$&")}"`;

/** Selectors that name the element by what it is, never by where it stands. */
function selectorsFor(element: Element): string[] {
  const tag = CSS.escape(element.localName);
  const having = (...names: string[]): string | undefined =>
    names.every((name) => element.getAttribute(name))
      ? tag + names.map((name) => `[${name}=${quoted(element.getAttribute(name) ?? "")}]`).join("")
      : undefined;
  const isOption = element.matches("[type=radio], [type=checkbox]");
  const byName = (isOption && having("name", "value")) || having("name");
  const selectors = [idSelector(element), byName, having("href"), having("title"), ...TEST_IDS.map((it) => having(it))];
  return selectors.filter((it): it is string => !!it);
}

function idSelector(element: Element): string | undefined {
  const id = element.getAttribute("id");
  return id && !UNSTABLE_NAME.test(id) ? `#${CSS.escape(id)}` : undefined;
}

/** Selectors for the element among those of its kind: by its caption, else by its own classes or its icon's. */
function selectorsOfKind(element: Element): string[] {
  const [tag, label] = [CSS.escape(element.localName), element.getAttribute("aria-label")];
  const caption = element.matches("select, textarea") ? "" : collapse(element.textContent ?? "");
  const classesOf = (it: Element | null): string[] =>
    it ? stableClasses(it).map((name) => `.${CSS.escape(name)}`) : [];
  if (label) return [`${tag}[aria-label=${quoted(label)}]`];
  if (caption && caption.length <= LONGEST_ROUTE)
    return [`${tag}:text-is(${quoted(caption)})`, `${tag}:has-text(${quoted(caption)})`];
  const type =
    element instanceof HTMLInputElement && element.hasAttribute("type") ? `[type=${quoted(element.type)}]` : "";
  const byIcon = classesOf(element.firstElementChild).map((icon) => `${tag}:has(> ${icon})`);
  return [tag + type, ...classesOf(element).map((name) => tag + name), ...byIcon];
}

/** Selectors for a namesake: the one in a dialog, a landmark, or another holder that has a name. */
function* selectorsInSection(element: Element): Generator<string> {
  for (const holder of [...selfAndAncestors(element)].slice(1, MOST_HOLDERS)) {
    const [tag, role, [name]] = [holder.localName, holder.getAttribute("role"), stableClasses(holder)];
    const landmark = role ? `[role=${quoted(role)}]` : LANDMARKS.includes(tag) && tag;
    const section = idSelector(holder) || landmark || (name && `.${CSS.escape(name)}`);
    if (section) yield* selectorsOfKind(element).map((control) => `${section} ${control}`);
  }
}

/** Selectors for one of many like controls: the one in the record that holds some text. */
function* selectorsInRecord(element: Element, record: Element): Generator<string> {
  const tag = CSS.escape(record.localName);
  for (const text of textsIn(record, 5, (it) => it.matches(BUTTONS)).filter((it) => it.length <= LONGEST_ROUTE)) {
    const holder = `${tag}:has(:text-is(${quoted(text)}))`;
    for (const control of selectorsOfKind(element)) {
      yield `${holder} ${control}`;
      yield `${tag}:text-is(${quoted(text)}) ${control}`;
      yield `${holder}:has(${control}):not(:has(${holder}:has(${control}))) ${control}`;
    }
  }
}

/** From the most durable to the least. */
function* routesTo(element: Element): Generator<Locator> {
  const options = { exact: true };
  const usable = (text: string | null | undefined): string[] =>
    [collapse(text ?? "")].filter((it) => it && it.length <= LONGEST_ROUTE);
  const [role, label] = [roleOf(element), (element as HTMLInputElement).labels?.[0]?.textContent];
  for (const value of usable(element.getAttribute(testIdAttribute()))) yield { by: "testid", value };
  for (const name of usable(role && nameOf(element)))
    yield { by: "role", value: role ?? "", options: { name, ...options } };
  for (const value of usable(element.getAttribute("aria-label") ?? label)) yield { by: "label", value, options };
  for (const value of usable(element.getAttribute("placeholder"))) yield { by: "placeholder", value, options };
  if (!element.matches("select, textarea"))
    for (const value of usable(element.textContent)) yield { by: "text", value, options };
  // In a row, an id or an address holds the record's number, which the next run may not give it.
  const row = new Rows().rowOf(element);
  for (const value of row ? selectorsInRecord(element, row) : []) yield { by: "css", value };
  const byKind = selectorsOfKind(element).filter((selector) => selector !== element.localName);
  for (const value of [...selectorsFor(element), ...byKind, ...selectorsInSection(element)]) yield { by: "css", value };
  yield { by: "css", value: CSS.escape(element.localName) };
}

/** It goes by position only if nothing else tells the element apart. */
export function routeTo(element: Element, scope: Part[]): Locator {
  let positional: Locator | undefined;
  for (const locator of routesTo(element)) {
    const matches = matchesIn(scope, locator);
    const index = matches.indexOf(element);
    if (index === 0 && matches.length === 1) return locator;
    if (index >= 0) positional ??= { ...locator, index };
  }
  return positional ?? { by: "css", value: CSS.escape(element.localName) };
}
