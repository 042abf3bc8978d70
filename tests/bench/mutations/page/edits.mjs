// The small edits that changes are made of.
import {
  all,
  BUTTONS,
  captionOf,
  keyNodesOf,
  labelsOf,
  TEST_IDS,
  TRUTH,
  textNodesOf,
  tidy,
  withDescendants,
} from "./controls.mjs";
import { OTHER_RECORDS } from "./words.mjs";

const CAPTION_ATTRIBUTES = ["aria-label", "title", "placeholder", "alt"];

export function editAttribute(element, name, edit) {
  if (element.hasAttribute(name)) element.setAttribute(name, edit(element.getAttribute(name)));
}

export function dropAttributes(element, names) {
  for (const name of names) element.removeAttribute(name);
}

/** Gives the new element, which has the old one's attributes and children. */
export function retag(element, tag) {
  const other = document.createElement(tag);
  for (const attribute of element.attributes) other.setAttributeNode(attribute.cloneNode());
  other.append(...element.childNodes);
  element.replaceWith(other);
  return other;
}

/** A copy that is not the true element, and shares no id with the original. */
export function copyOf(original, random) {
  const copy = original.cloneNode(true);
  const suffix = random.token();
  for (const element of withDescendants(copy)) {
    element.removeAttribute(TRUTH);
    for (const name of ["id", "for", "aria-labelledby"]) editAttribute(element, name, (id) => `${id}-${suffix}`);
  }
  return copy;
}

/** Gives a control another caption wherever it shows the old one. Gives whether that worked. */
export function recaption(control, caption) {
  const old = captionOf(control);
  if (!old || !caption) return false;
  const roots = [control, ...labelsOf(control)];
  const nodes = new Set(roots.flatMap(textNodesOf));
  for (const node of nodes) node.data = node.data.replace(old, () => caption);
  for (const element of withDescendants(control)) {
    const names =
      element.matches(BUTTONS) && element.matches("input") ? [...CAPTION_ATTRIBUTES, "value"] : CAPTION_ATTRIBUTES;
    // A tooltip in other words would go on saying what the control used to do.
    for (const name of names)
      editAttribute(
        element,
        name,
        (text) => text && (tidy(text).includes(old) ? tidy(text).replace(old, () => caption) : caption),
      );
  }
  return captionOf(control) === caption;
}

/** Takes away what only the original would have, which leaves its look and its place. */
export function makeAnotherControl(control, random) {
  const token = random.token();
  for (const label of control.labels ?? []) editAttribute(label, "for", () => token);
  for (const name of ["id", "name"]) editAttribute(control, name, () => token);
  editAttribute(control, "href", () => `/support/${token}`);
  dropAttributes(control, TEST_IDS);
}

/** Makes a row stand for another record: other words, and other ids in its addresses and values. */
export function rewriteRecord(row, keyTexts, random) {
  const number = String(100 + random.below(900));
  const names = random.shuffled(OTHER_RECORDS);
  const replacements = new Map(
    keyTexts.map((key, at) => [key, `${names[at % names.length]} ${names.at(-1 - (at % 3)).toLowerCase()}`]),
  );
  const rewrite = (text) => [...replacements].reduce((result, [key, words]) => result.replaceAll(key, words), text);

  for (const node of textNodesOf(row))
    node.data = replacements.get(tidy(node.data)) ?? node.data.replace(/^\s*\d+\s*$/, number);
  for (const element of withDescendants(row)) {
    for (const name of CAPTION_ATTRIBUTES) editAttribute(element, name, rewrite);
    for (const { name, value } of [...element.attributes]) {
      const isReference = /^(id|for|aria-labelledby|value|href|data-.+)$/.test(name) && name !== TRUTH;
      if (!isReference || value.length === 0 || value === "#" || (element.matches(BUTTONS) && name === "value"))
        continue;
      element.setAttribute(name, withOtherId(value, keyTexts, number, name));
    }
  }
}

function withOtherId(value, keyTexts, number, attribute) {
  const slugs = keyTexts.map((key) => key.replace(/[^\p{L}\d]+/gu, ".{0,3}"));
  const changed = value.replace(new RegExp(`${slugs.join("|")}|\\d+`, "giu"), number);
  const mustDiffer = /^(id|for|aria-labelledby|href)$/.test(attribute);
  return changed === value && mustDiffer ? `${value}${number}` : changed;
}

export const keyTextsOf = (row) => keyNodesOf(row).map((node) => tidy(node.data));

/** Renames every id or class in the markup and in the style sheet alike, so that the page looks as it did. */
export function renameEverywhere({ sign, attributes }, random) {
  const names = new Map();
  for (const element of all(`[${attributes[0]}]`, document)) {
    for (const name of element.getAttribute(attributes[0]).match(/\S+/g) ?? []) {
      if (/^[\w-]+$/.test(name) && !names.has(name)) names.set(name, random.token());
    }
  }
  const rename = (name) => names.get(name) ?? name;
  for (const element of all("*", document)) {
    for (const attribute of attributes) editAttribute(element, attribute, (list) => list.replace(/\S+/g, rename));
  }
  const style = document.querySelector("style");
  const inSelector = new RegExp(`(?<=\\${sign})[\\w-]+`, "g");
  style.textContent = style.textContent.replace(/^[^{\n]+/gm, (selector) => selector.replace(inSelector, rename));
}
