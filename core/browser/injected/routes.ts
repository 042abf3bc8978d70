// A locator for an element, for when the recorded one no longer leads to it.
import { nameOf, roleOf } from "./aria.js";
import { collapse } from "./dom.js";
import type { Locator, Part } from "./generated.js";
import { matchesIn } from "./locate.js";
import { Rows } from "./rows.js";
import { testIdAttribute } from "./test-id.js";
import { BUTTONS, textsIn } from "./text.js";

const LONGEST_ROUTE = 100;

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
  return [element.id && `#${CSS.escape(element.id)}`, byName, having("href")].filter((it): it is string => !!it);
}

/** Selectors for one of many like controls: the one in the record that holds some text. */
function* selectorsInRecord(element: Element, record: Element): Generator<string> {
  const [tag, label, caption] = [
    CSS.escape(element.localName),
    element.getAttribute("aria-label"),
    collapse(element.textContent ?? ""),
  ];
  const byCaption = caption && !element.matches("select, textarea") ? `:has-text(${quoted(caption)})` : "";
  const type =
    element instanceof HTMLInputElement && element.hasAttribute("type") ? `[type=${quoted(element.type)}]` : "";
  const control = tag + (label ? `[aria-label=${quoted(label)}]` : byCaption || type);
  for (const text of textsIn(record, 5, (it) => it.matches(BUTTONS)).filter((it) => it.length <= LONGEST_ROUTE)) {
    const holder = `${CSS.escape(record.localName)}:has(:text-is(${quoted(text)}))`;
    yield `${holder} ${control}`;
    yield `${CSS.escape(record.localName)}:text-is(${quoted(text)}) ${control}`;
    yield `${holder}:has(${control}):not(:has(${holder}:has(${control}))) ${control}`;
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
  for (const value of selectorsFor(element)) yield { by: "css", value };
  const row = new Rows().rowOf(element);
  for (const value of row ? selectorsInRecord(element, row) : []) yield { by: "css", value };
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
