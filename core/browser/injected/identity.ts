// The facts about an element that tell it from the others. The engine does the judging.
import { nameOf, roleOf } from "./aria.js";
import { collapse } from "./dom.js";
import type { Identity } from "./generated.js";
import { besideOf, holdersOf, sectionOf, stableClasses } from "./surroundings.js";
import { testIdAttribute } from "./test-id.js";
import { abridged, textsIn } from "./text.js";

export const TEST_IDS = ["data-testid", "data-test", "data-cy", "data-qa"];
const FIELDS = "input:not([type=submit], [type=button], [type=reset]), select, textarea, [contenteditable]";

export function testIdOf(element: Element): string {
  return [testIdAttribute(), ...TEST_IDS].map((name) => element.getAttribute(name)).find(Boolean) ?? "";
}

/** Where a link leads or a button sends its form. An address on this page's own origin is given without it. */
export function destinationOf(element: Element): string {
  const { form, type } = element as HTMLButtonElement;
  const action = element.getAttribute("formaction") ?? form?.getAttribute("action");
  const written = element.localName === "a" ? element.getAttribute("href") : type === "submit" && action;
  const url = written && !/^(#!?$|javascript:)/i.test(written) && URL.parse(written, document.baseURI);
  if (!url) return "";
  if (written.startsWith("#")) return url.hash;
  return (url.origin === location.origin ? "" : url.host) + url.pathname + url.search + url.hash;
}

export function fieldNameOf(element: Element): string {
  const name = element.matches("input, select, textarea, button") && element.getAttribute("name");
  // The options of a group share their `name`.
  const isOption = element.matches("[type=radio], [type=checkbox], button[value]");
  return name ? name + (isOption ? `=${element.getAttribute("value") ?? ""}` : "") : "";
}

export function identityOf(element: Element, headingsIn: Map<Element, Element[]>): Identity {
  const attribute = (name: string): string => abridged(collapse(element.getAttribute(name) ?? ""));
  const label = (element as HTMLInputElement).labels?.[0];
  const { x, y, width, height } = element.getBoundingClientRect();
  return {
    role: roleOf(element) ?? "",
    name: abridged(nameOf(element)),
    tag: element.localName,
    type: element.localName === "input" ? (element as HTMLInputElement).type : "",
    text: element.matches(FIELDS) ? "" : abridged(textsIn(element, 40).join(" ")),
    label: label ? abridged(textsIn(label, 10, (it) => it === element).join(" ")) : "",
    title: attribute("title"),
    placeholder: attribute("placeholder"),
    id: attribute("id"),
    field_name: fieldNameOf(element),
    test_id: testIdOf(element),
    classes: stableClasses(element),
    destination: abridged(destinationOf(element)),
    beside: besideOf(element),
    section: sectionOf(element, headingsIn),
    within: holdersOf(element),
    place: [x + scrollX, y + scrollY, width, height].map(Math.round),
    language: document.documentElement.lang.slice(0, 2).toLowerCase(),
  };
}
