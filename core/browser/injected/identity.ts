// The facts that healing goes by. The engine does the judging.
import { isElementVisible } from "ivya/utils";
import { nameOf, roleOf, withAriaCache } from "./aria.js";
import { collapse } from "./dom.js";
import { CONTROLS, controlOf } from "./forms.js";
import type { Candidate, Identity, Locator, Look, Part } from "./generated.js";
import { matchesIn } from "./locate.js";
import { abridged, cardContext, possibleContexts, recordOf, sectionOf, textsIn } from "./surroundings.js";

const LONGEST_ROUTE = 100;
const MOST_MATCHES = 20;

/** The control that a caption stands for, if it can be seen. */
function actedOn(element: Element): Element {
  const control =
    element.closest("a[href]") && !element.matches(CONTROLS)
      ? (element.closest(CONTROLS) ?? element)
      : controlOf(element);
  return isElementVisible(control) ? control : element;
}

function identityOf(element: Element, context: string | undefined): Identity {
  const isField = element.matches("input:not([type=submit], [type=button], [type=reset]), select, textarea");
  const attribute = (name: string): string | undefined => (isField && element.getAttribute(name)) || undefined;
  // The options of a group share their `name`.
  const option = element.matches("[type=radio], [type=checkbox]") ? `=${attribute("value") ?? ""}` : "";
  return {
    role: roleOf(element) ?? "",
    name: nameOf(element),
    tag: element.localName,
    context,
    section: sectionOf(element) || undefined,
    text: (!isField && abridged(textsIn(element, true).join(" "))) || undefined,
    field_name: attribute("name")?.concat(option),
    placeholder: attribute("placeholder"),
  };
}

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
  for (const text of textsIn(record, false)
    .filter((it) => it.length <= LONGEST_ROUTE)
    .slice(0, 5)) {
    const holder = `${CSS.escape(record.localName)}:has(:text-is(${quoted(text)}))`;
    yield `${holder} ${control}`;
    yield `${CSS.escape(record.localName)}:text-is(${quoted(text)}) ${control}`;
    yield `${holder}:has(${control}):not(:has(${holder}:has(${control}))) ${control}`;
  }
}

function fallbacksFor(element: Element, scope: Part[], record: Element | undefined): Locator[] {
  const exact = { exact: true };
  const labels = [...((element as HTMLInputElement).labels ?? [])].map((label) => label.textContent);
  const usable = (text: string | null | undefined): string[] =>
    [collapse(text ?? "")].filter((it) => it && it.length <= LONGEST_ROUTE);
  const role = roleOf(element);
  const isAlone = (locator: Locator): boolean => {
    const matches = matchesIn(scope, locator);
    return matches.length === 1 && matches[0] === element;
  };
  const css = (value: string): Locator => ({ by: "css", value });
  const named: Locator[] = [
    ...usable(role && nameOf(element)).map(
      (name): Locator => ({ by: "role", value: role ?? "", options: { name, ...exact } }),
    ),
    ...usable(element.getAttribute("aria-label") ?? labels[0]).map(
      (value): Locator => ({ by: "label", value, options: exact }),
    ),
    ...usable(element.getAttribute("placeholder")).map(
      (value): Locator => ({ by: "placeholder", value, options: exact }),
    ),
    ...usable(element.matches("select, textarea") ? "" : element.textContent).map(
      (value): Locator => ({ by: "text", value, options: exact }),
    ),
  ].filter(isAlone);
  const testId = usable(element.getAttribute("data-testid")).map((value): Locator => ({ by: "testid", value }));
  const fallbacks = [...testId.filter(isAlone), ...named, ...selectorsFor(element).map(css).filter(isAlone)];
  for (const selector of record && !named.length ? selectorsInRecord(element, record) : []) {
    if (isAlone(css(selector))) return [...fallbacks, css(selector)];
  }
  return fallbacks;
}

/** What a recording keeps of an element. `isActedOn` is false for a wait, which is about that very element. */
export function identify(found: Element, scope: Part[], isActedOn: boolean): Look {
  return withAriaCache(() => {
    const element = isActedOn ? actedOn(found) : found;
    const within = recordOf(element);
    const target = identityOf(element, within?.context ?? cardContext(element));
    return { outcome: "identified", target, fallbacks: fallbacksFor(element, scope, within?.record) };
  });
}

/** What each route leads to now. A route's matches are positions in `elements`. */
export function survey(scope: Part[], routes: Locator[], isActedOn: boolean): { look: Look; elements: Element[] } {
  return withAriaCache(() => {
    const found = routes.map((route) => [
      ...new Set(
        matchesIn(scope, route)
          .slice(0, MOST_MATCHES)
          .map((it) => (isActedOn ? actedOn(it) : it)),
      ),
    ]);
    const elements = [...new Set(found.flat())];
    const candidates = elements.map(
      (element): Candidate => ({
        identity: identityOf(element, recordOf(element)?.context),
        contexts: possibleContexts(element),
        is_visible: isElementVisible(element),
        is_control: element.matches(`${CONTROLS}, summary, [role=tab], [role=menuitem], [role=option]`),
        is_editable: element.matches(":read-write"),
      }),
    );
    const matches = found.map((some) => some.map((element) => elements.indexOf(element)));
    return { look: { outcome: "surveyed", candidates, matches }, elements };
  });
}
