// Each change edits `page`. `control` is the one that the step under test acts on, by `locator`.
// A change returns false where it does not apply.

import { h, nodesOf, parentOf, replace } from "./healing-tree.mjs";
import { WORDS } from "./healing-words.mjs";

/** Whole numbers below a limit, the same for the same seed. */
export function seeded(seed) {
  let state = seed;
  return (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
}

export function shuffled(items, random) {
  const rest = [...items];
  return items.map(() => rest.splice(random(rest.length), 1)[0]);
}

const rename =
  (...names) =>
  ({ page, random }) => {
    const suffix = random(36 ** 4).toString(36);
    for (const { attributes } of nodesOf(page)) {
      for (const name of names) attributes[name] &&= attributes[name].replace(/\S+/g, `$&_${suffix}`);
    }
  };

const labelOf = (page, { attributes }) =>
  nodesOf(page).find((it) => attributes.id && it.attributes.for === attributes.id);
const wholeOf = (page, control) => (labelOf(page, control) ? parentOf(page, control) : control);
const recordOf = (page, control) =>
  nodesOf(page).find((it) => it.attributes["data-record"] && nodesOf(it).includes(control));
const wordsOf = (node) =>
  [...node.children, node.attributes["aria-label"], node.attributes.placeholder].filter((it) => WORDS[it]);

function reword(root, words, column) {
  const swap = (it) => (words.includes(it) ? WORDS[it][column] : it);
  for (const node of nodesOf(root)) {
    node.children = node.children.map(swap);
    for (const name of ["aria-label", "placeholder"]) node.attributes[name] = swap(node.attributes[name]);
  }
}

function renumber(page) {
  const numbered = nodesOf(page).filter((it) => "data-numbered" in it.attributes);
  for (const [at, { attributes }] of numbered.entries()) {
    attributes["data-testid"] = attributes["data-testid"].replace(/-\d+/, `-${at}`);
  }
}

const SINGLE = {
  "ids renamed": rename("id", "for"),
  "classes renamed": rename("class"),
  "test ids renamed": rename("data-testid"),
  "label reworded": ({ page, control }) => {
    reword(page, [labelOf(page, control) ?? control, control].flatMap(wordsOf), 0);
  },
  reordered: ({ page, random }) => {
    const isTitle = (it) => ["legend", "h2"].includes(it.tag);
    for (const list of nodesOf(page).filter((it) => "data-sortable" in it.attributes)) {
      list.children = [
        ...list.children.filter(isTitle),
        ...shuffled(
          list.children.filter((it) => !isTitle(it)),
          random,
        ),
      ];
    }
    renumber(page);
  },
  "new wrappers": ({ page, control, random }) => {
    const isWrappable = (it) => it.attributes["data-is"] || ["div", "table", "form", "ul"].includes(it.tag);
    for (const node of nodesOf(page).filter((it) => it === control || (isWrappable(it) && random(2)))) {
      replace(page, node, h(node.attributes["data-is"] ? "span" : "div", { class: "box" }, node));
    }
  },
};

export const HARMLESS = {
  ...SINGLE,
  "two of these at once": (scene) => {
    for (const change of shuffled(Object.values(SINGLE), scene.random).slice(0, 2)) change(scene);
  },
};

/** Makes `control` another control with the same look and place. It keeps the attributes in `kept`. */
function becomeOther({ page, control, locator }, kept) {
  const { attributes } = control;
  // A locator that matches the newcomer is obeyed, and healing plays no part.
  const isStillMatched = locator.by === "css" && (!locator.value.startsWith("#") || kept.includes("id"));
  if (isStillMatched) attributes.class = "other";
  if (isStillMatched && kept.includes("id") && locator.value.startsWith("#")) return false;
  const label = labelOf(page, control);
  for (const name of ["data-is", "id", "data-testid", "name", "href"].filter((it) => !kept.includes(it))) {
    attributes[name] &&= `${attributes[name]}-other`;
  }
  if (label) label.attributes.for = attributes.id;
  return true;
}

const lookAlike = (kept) => (scene) => {
  const whole = wholeOf(scene.page, scene.control);
  reword(whole, nodesOf(whole).flatMap(wordsOf), 1);
  return becomeOther(scene, kept);
};

const inRecord = (change) => (scene) => {
  const record = recordOf(scene.page, scene.control);
  if (!record) return false;
  change(record, parentOf(scene.page, record), scene);
  renumber(scene.page);
};

export const BREAKING = {
  "control removed": ({ page, control }) => {
    replace(page, wholeOf(page, control));
    renumber(page);
  },
  "look-alike in its place": lookAlike([]),
  "look-alike that has its id": (scene) => !!scene.control.attributes.id && lookAlike(["id"])(scene),
  "same caption in another section": (scene) => {
    const { page, control, locator, scope } = scene;
    if (!scope && !["css", "testid"].includes(locator.by)) return false;
    const whole = wholeOf(page, control);
    replace(page, whole);
    page.children.push(h("section", {}, h("h2", {}, "Partner offers"), whole));
    return becomeOther({ ...scene, page: whole }, []);
  },
  "row removed": inRecord((record, _list, { page }) => replace(page, record)),
  "only another row left": inRecord((record, list, { random }) => {
    list.children = shuffled(
      list.children.filter((it) => it !== record),
      random,
    ).slice(0, 1);
  }),
  "a similar row in its place": inRecord((record) => {
    const key = record.attributes["data-record"];
    const title = nodesOf(record).find((it) => it.tag === "h3" || `${it.children[0]}`.startsWith("INV-"));
    title.children = [title.tag === "h3" ? `${title.children[0]} II` : title.children[0].replace("-1", "-2")];
    for (const { attributes } of nodesOf(record)) {
      for (const name of ["data-record", "data-is", "id", "data-testid", "href"]) {
        attributes[name] &&= attributes[name].replace(key, `${key}b`);
      }
    }
  }),
};
