// Changes after which a step must still pass, on the true element. Each gives false where it does not apply.
import {
  all,
  captionOf,
  destinationOf,
  HEADINGS,
  isField,
  isPressable,
  isShown,
  keyOf,
  rowOf,
  TEST_IDS,
  textNodesOf,
  tidy,
} from "./controls.mjs";
import {
  copyOf,
  dropAttributes,
  keyTextsOf,
  makeAnotherControl,
  recaption,
  renameEverywhere,
  retag,
  rewriteRecord,
} from "./edits.mjs";
import { OPPOSITES, OTHER_FIELDS, OTHER_HEADINGS, SYNONYMS, swapWord } from "./words.mjs";

const ID_ATTRIBUTES = ["id", "for", "form", "list", "aria-labelledby", "aria-describedby", "aria-controls"];

/** Puts a copy of the target before it, where an index or a class now finds the copy. */
function addNeighbour(target, caption, random) {
  const copy = copyOf(target, random);
  copy.removeAttribute("aria-labelledby");
  if (isField(copy)) Object.assign(copy, { defaultValue: "", placeholder: caption, ariaLabel: caption, title: "" });
  else if (!recaption(copy, caption)) return false;
  makeAnotherControl(copy, random);
  (target.closest("label") ?? target).before(copy);
  return copy;
}

export const HARMLESS = {
  "ids renamed": ({ random }) => renameEverywhere({ sign: "#", attributes: ID_ATTRIBUTES }, random),

  "classes renamed": ({ random }) => renameEverywhere({ sign: ".", attributes: ["class"] }, random),

  "wrappers added"({ target, random }) {
    const wrapped = [target, target.parentElement.closest("form, table, ul, nav, section, div")];
    for (const element of wrapped.filter(Boolean)) {
      const wrapper = document.createElement(element === target ? "span" : "div");
      wrapper.className = random.token();
      element.replaceWith(wrapper);
      wrapper.append(element);
    }
  },

  "link and button swapped"({ target }) {
    if (!target.matches("a, button, input[type=submit]") || target.hasAttribute("role")) return false;
    const other = retag(
      target,
      target.matches("button, input[type=submit]") && !target.matches("input") ? "a" : "button",
    );
    if (target.matches("input")) other.textContent = target.value;
    if (target.matches("a")) {
      other.removeAttribute("href");
      // In a form, a button of no type would send that form, which the link did not.
      other.type = "button";
    }
    if (other.matches("a")) {
      dropAttributes(other, ["type", "name", "value"]);
      other.setAttribute("href", "#");
    }
  },

  "caption reworded"({ target }) {
    const caption = captionOf(target);
    // A record's name is data: in other words it would be another record.
    const isRecordName = target.closest("tbody") && keyOf(target).includes(caption);
    return !isRecordName && recaption(target, swapWord(caption, SYNONYMS));
  },

  "siblings reordered"({ target, random }) {
    let item = rowOf(target) ?? target;
    while (item !== document.body && [...item.parentElement.children].filter(isShown).length < 2)
      item = item.parentElement;
    // A field that is parted from its label could no longer be told.
    if (item === document.body || (!rowOf(target) && !isPressable(target))) return false;
    const siblings = [...item.parentElement.children];
    const order = random.shuffled(siblings.filter((it) => it !== item));
    order.splice((siblings.indexOf(item) + 1 + random.below(order.length)) % siblings.length, 0, item);
    item.parentElement.append(...order);
  },

  "rows inserted above"({ target, random }) {
    const row = rowOf(target);
    const keyTexts = row ? keyTextsOf(row) : [];
    if (!keyTexts.length) return false;
    for (let count = 1 + random.below(2); count > 0; count--) {
      const copy = copyOf(row, random);
      rewriteRecord(copy, keyTexts, random);
      row.before(copy);
    }
  },

  "table becomes cards"({ target }) {
    const table = target.closest("tbody")?.closest("table");
    if (!table || !rowOf(target)) return false;
    table.tHead?.remove();
    for (const part of [...all("td, th, tr, tbody, tfoot, caption", table), table]) {
      const card = retag(part, "div");
      if (part.matches("tr")) Object.assign(card, { className: "card", style: "border: 1px solid; padding: 8px" });
      if (part.matches("tbody")) card.style = "display: flex; flex-wrap: wrap; gap: 8px";
    }
  },

  "heading changed"({ target, random }) {
    const isBefore = (it) => it.compareDocumentPosition(target) === Node.DOCUMENT_POSITION_FOLLOWING;
    const heading = all(HEADINGS).filter(isShown).findLast(isBefore);
    // A card's own heading is its key.
    if (!heading || rowOf(target)?.contains(heading) || heading.querySelector("a, button")) return false;
    const [first, ...rest] = textNodesOf(heading);
    if (!first || captionOf(target) === tidy(heading.textContent)) return false;
    first.data = random.pick(OTHER_HEADINGS);
    for (const node of rest) node.remove();
  },

  "test id dropped"({ target }) {
    if (!TEST_IDS.some((name) => target.hasAttribute(name))) return false;
    for (const element of all("*")) dropAttributes(element, TEST_IDS);
  },

  "hidden twin added"({ target, random }) {
    const twin = copyOf(target, random);
    twin.style.setProperty("display", "none", "important");
    (target.closest("label") ?? target).before(twin);
  },

  "look-alike added before"({ target, random }) {
    const caption = captionOf(target);
    if (isField(target)) return addNeighbour(target, random.pick(OTHER_FIELDS), random) !== false;
    if (!isPressable(target)) return false;
    const longer = destinationOf(target) ? `${caption} help` : `${caption} as template`;
    return addNeighbour(target, swapWord(caption, OPPOSITES) ?? longer, random) !== false;
  },

  "id passes to a new neighbour"({ target, random }) {
    const { id } = target;
    if (!id || !(isField(target) || isPressable(target))) return false;
    const labels = [...(target.labels ?? [])];
    const neighbour = addNeighbour(target, isField(target) ? random.pick(OTHER_FIELDS) : "Send feedback", random);
    if (!neighbour) return false;
    [neighbour.id, target.id] = [id, random.token()];
    for (const label of labels) label.htmlFor = target.id;
  },
};
