// Lists the elements that a step might mean.

import { isHiddenFromAria, nameOf, roleOf, withAriaCache } from "./aria.js";
import { collapse, descendants, drawnParent, selfAndAncestors } from "./dom.js";
import { CONTROLS, controlOf } from "./forms.js";
import type { Candidate, Identity, Locator, Look, Part, Purpose, Survey } from "./generated.js";
import { isElementVisible } from "./hidden.js";
import { destinationOf, fieldNameOf, identityOf, testIdOf } from "./identity.js";
import { matchesIn, rootsOf, withoutHiddenTwins } from "./locate.js";
import { Rows } from "./rows.js";
import { excerptsOf, lineOf } from "./text.js";

const MOST_MATCHES = 100;
const MOST_OTHERS = 150;
const POINTABLE = `${CONTROLS}, summary, [onclick], [tabindex], [role=tab], [role^=menuitem], [role=option], [role=treeitem], [role=combobox]`;
const FIT: Record<Purpose, string> = {
  point: "*",
  type: "input:not([type=checkbox], [type=radio], [type=submit], [type=button], [type=file]), textarea, [contenteditable], [role=textbox], .monaco-editor, .CodeMirror, .cm-editor",
  choose: "select",
  toggle: "[type=checkbox], [type=radio], [role=checkbox], [role=radio], [role=switch], [role^=menuitem][aria-checked]",
  upload: "input[type=file], button, [role=button]",
  wait: "*",
};

/** The control that a caption stands for. A wait is about the very element. */
function standsFor(element: Element, purpose: Purpose): Element {
  if (purpose === "wait") return element;
  const isInLink = purpose === "point" && !element.matches(CONTROLS) && element.closest("a[href]");
  const control = isInLink ? (element.closest(CONTROLS) ?? element) : controlOf(element);
  return purpose !== "point" || isElementVisible(control) ? control : element;
}

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

/** How much an element has in common with the recorded one, at a glance. It only spares describing all of a large page. */
function resemblanceTo(wanted: Identity): (element: Element) => number {
  const words = new Set(wordsOf(`${wanted.name} ${wanted.text} ${wanted.label} ${wanted.title} ${wanted.placeholder}`));
  const same = (was: string | undefined, is: string | null): number => Number(!!was && was === is);
  return (element) => {
    const own = wordsOf(nameOf(element) || (element.childElementCount > 10 ? "" : (element.textContent ?? "")));
    const marks =
      same(wanted.id, element.getAttribute("id")) +
      same(wanted.test_id, testIdOf(element)) +
      same(wanted.field_name, fieldNameOf(element)) +
      same(wanted.destination, destinationOf(element));
    const classes = wanted.classes?.filter((name) => element.classList.contains(name)).length ?? 0;
    const shared = own.filter((word) => words.has(word)).length / (own.length || 1);
    return 4 * marks + 4 * shared + classes / (wanted.classes?.length || 1) + same(wanted.role, roleOf(element));
  };
}

function othersLike(wanted: Identity, purpose: Purpose, scope: Part[], rows: Rows): Element[] {
  const isMarked = (it: Element): boolean =>
    (!!wanted.test_id && testIdOf(it) === wanted.test_id) || (!!wanted.id && it.getAttribute("id") === wanted.id);
  const isOfKind = (it: Element): boolean =>
    it.localName === wanted.tag ||
    (purpose === "wait" ? !!wanted.role && roleOf(it) === wanted.role : purpose !== "point" || it.matches(POINTABLE));
  const isShown = (it: Element): boolean => purpose === "upload" || isElementVisible(it);
  const all = scope.length ? rootsOf(scope).flatMap((root) => descendants(root)) : rows.everything;
  // A mark on something hidden says where the real control went.
  const others = all.filter((it) => it.matches(FIT[purpose]) && (isMarked(it) || (isOfKind(it) && isShown(it))));
  if (others.length <= MOST_OTHERS) return others;
  const [resemblance, key] = [resemblanceTo(wanted), wanted.key?.[0]?.replace(/#.*/, "").trim()];
  // Among a thousand twins, the one in the recorded row must not be left out.
  const isNearKey = (it: Element): boolean => !!key && !!rows.rowOf(it)?.textContent?.toLowerCase().includes(key);
  const ranked = others.map((element) => ({ element, rank: resemblance(element) }));
  for (const one of ranked) if (one.rank > 0 && isNearKey(one.element)) one.rank += 2;
  ranked.sort((one, other) => other.rank - one.rank);
  return ranked.slice(0, MOST_OTHERS).map(({ element }) => element);
}

/** What stands around the locator's own words, wherever it goes by part of a text. */
function excerptsFor(element: Element, { by, value, options }: Locator): [string, string][] {
  if (by !== "text") return options?.name ? excerptsOf(nameOf(element), options.name) : [];
  const { before, own } = lineOf(element);
  const excerpts = excerptsOf(own, value);
  return excerpts.map(([start, end]) => [
    start.length < 30 ? collapse(`${before.toLowerCase()}${start}.`).slice(0, -1) : start,
    end,
  ]);
}

/** `elements` are what the candidates stand for, in their order. */
export function survey({ path, purpose, like, describes_rows }: Survey): { look: Look; elements: Element[] } {
  return withAriaCache(() => {
    const [scope, locator] = [path.slice(0, -1), path.at(-1) as Locator];
    const [rows, headingsIn] = [new Rows(like ?? undefined), new Map()];
    const matches = withoutHiddenTwins(matchesIn(scope, locator));
    const matchOf = new Map(matches.slice(0, MOST_MATCHES).map((it) => [standsFor(it, purpose), it]));
    const others = like ? othersLike(like, purpose, scope, rows).map((it) => standsFor(it, purpose)) : [];
    const controls = [...new Set([...matchOf.keys(), ...others])];
    const positions = new Map(controls.map((control, at) => [control, at]));

    const describe = (control: Element): Candidate => {
      const [match, row, parent] = [matchOf.get(control), rows.rowOf(control), drawnParent(control)];
      const core = row && rows.coreOf(row, control);
      return {
        identity: { ...identityOf(control, headingsIn), twins: rows.twinCount(control) },
        row: core ? rows.textsOf(core, control) : rows.looseTexts(control),
        wider_row: row && row !== core ? rows.textsOf(row, control) : [],
        other_rows: row && describes_rows && (match || !like) ? rows.otherRows(row, control) : null,
        excerpts: match ? excerptsFor(match, locator) : [],
        holders: [...(parent ? selfAndAncestors(parent) : [])].flatMap((it) => positions.get(it) ?? []),
        is_match: !!match || (matches.length > MOST_MATCHES && matches.includes(control)),
        is_shown: isElementVisible(match ?? control) || purpose === "upload",
        is_behind_dialog: !match && isElementVisible(control) && isHiddenFromAria(control),
        is_fit: control.matches(FIT[purpose]),
        is_control: control.matches(POINTABLE),
      };
    };
    const look: Look = { outcome: "surveyed", candidates: controls.map(describe), match_count: matches.length };
    return { look, elements: controls.map((control) => matchOf.get(control) ?? control) };
  });
}
