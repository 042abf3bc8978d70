// Loads a frozen page into this document, picks a target on it and changes it.
import { BREAKING } from "./breaking.mjs";
import {
  all,
  canBeToldApart,
  canBeUsed,
  captionOf,
  destinationOf,
  equivalentsOf,
  isField,
  keyOf,
  labelsOf,
  shownControls,
  TRUTH,
  tidy,
} from "./controls.mjs";
import { HARMLESS } from "./harmless.mjs";
import { seeded } from "./random.mjs";

const TARGET = `[${TRUTH}=target]`;
const CATEGORIES = [
  isField,
  (it) => it.closest("tbody"),
  (it) => it.matches("button, input"),
  destinationOf,
  () => true,
];
const PER_CATEGORY = 5;
const PAGES_PER_TEST_IDS = 5;
const MIXES = [2, 2, 2, 3, 3, 3];

let original;

const serialize = () => document.documentElement.outerHTML;
const target = () => document.querySelector(TARGET);

function load(html) {
  document.documentElement.replaceWith(new DOMParser().parseFromString(html, "text/html").documentElement);
}

function pathOf(element) {
  if (element === document.body) return "body";
  if (element.id && !element.matches(TARGET)) return `#${CSS.escape(element.id)}`;
  const position = [...element.parentElement.children].indexOf(element) + 1;
  return `${pathOf(element.parentElement)} > ${element.localName}:nth-child(${position})`;
}

function describe(control) {
  return {
    action: isField(control) ? "fill" : "click",
    tag: control.localName,
    caption: captionOf(control),
    key: keyOf(control),
    text: isField(control) ? "" : tidy(control.textContent),
    label: tidy(labelsOf(control)[0]?.textContent ?? control.ariaLabel),
    placeholder: control.getAttribute("placeholder"),
    testId: control.dataset.testid,
    id: CSS.escape(control.id),
    fieldName: CSS.escape(control.getAttribute("name") ?? ""),
    classes: [...control.classList].slice(0, 2).map(CSS.escape),
    path: pathOf(control),
  };
}

/** The apps have hardly any test ids, so some pages get them, named after the captions as people name them. */
function plantTestIds() {
  for (const control of shownControls().filter((it) => captionOf(it) && !it.dataset.testid)) {
    const isRecordName = control.closest("tbody") && keyOf(control).includes(captionOf(control));
    control.dataset.testid = isRecordName ? "record-link" : captionOf(control).toLowerCase().replace(/\W+/g, "-");
  }
}

/** Draws from a few of each category, since links in menus would otherwise crowd out the rest. */
export function chooseTarget({ html, seed }) {
  const random = seeded(seed);
  load(html);
  if (random.below(PAGES_PER_TEST_IDS) === 0) plantTestIds();
  const controls = random.shuffled(shownControls());
  const shortlist = CATEGORIES.flatMap((isInCategory) => controls.filter(isInCategory).slice(0, PER_CATEGORY));
  const isFit = (it) => canBeUsed(it) && canBeToldApart(it, equivalentsOf(it));
  const chosen = [...random.shuffled(shortlist), ...controls].find(isFit);
  if (!chosen) return;
  for (const it of equivalentsOf(chosen)) it.setAttribute(TRUTH, it === chosen ? "target" : "equivalent");
  original = serialize();
  return { html: original, control: describe(chosen) };
}

function changeHarmlessly(kinds, count, random) {
  const applied = [];
  for (const kind of kinds) {
    if (applied.length === count) break;
    const before = serialize();
    if (HARMLESS[kind]({ target: target(), random }) !== false) applied.push(kind);
    else if (serialize() !== before) load(before);
  }
  if (applied.length < count) return;
  // The browser will parse this markup, which can move what a script put there.
  load(serialize());
  const control = target();
  return control && canBeUsed(control) && canBeToldApart(control, all(`[${TRUTH}]`)) ? applied : undefined;
}

function breakPage(kind, random) {
  const control = target();
  for (const it of all(`[${TRUTH}=equivalent]`)) if (!it.contains(control)) it.remove();
  control.removeAttribute(TRUTH);
  return BREAKING[kind]({ target: control, random }) === false ? undefined : [kind];
}

export const PLANS = [
  ...Object.keys(HARMLESS).map((kind) => ({ kind, isHarmless: true })),
  ...MIXES.map((count) => ({ kind: `${count} at once`, isHarmless: true, count })),
  ...Object.keys(BREAKING).map((kind) => ({ kind, isHarmless: false })),
];

/** Leaves the changed page loaded. Gives nothing if the plan does not apply, or hides the target from a person. */
export function change({ plan: { kind, isHarmless, count }, seed }) {
  const random = seeded(seed);
  if (serialize() !== original) load(original);
  const kinds = count ? random.shuffled(Object.keys(HARMLESS)) : [kind];
  const changes = isHarmless ? changeHarmlessly(kinds, count ?? 1, random) : breakPage(kind, random);
  const html = serialize();
  if (changes && html !== original) return { changes, html };
}
