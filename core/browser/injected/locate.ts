import { getByLabelSelector, getByPlaceholderSelector, getByTestIdSelector, getByTextSelector, Ivya } from "ivya";
import {
  getAriaChecked,
  getAriaExpanded,
  getAriaLevel,
  getAriaPressed,
  getAriaSelected,
  isElementVisible,
} from "ivya/utils";
import { isDisabled, isHiddenFromAria, nameOf, roleOf, withAriaCache } from "./aria.js";
import { collapse, descendants, describe, elementAt, holds, isFrame } from "./dom.js";
import type { Locator, LocatorOptions, Look, Part } from "./generated.js";
import { labellersOf } from "./names.js";
import { testIdAttribute } from "./test-id.js";

type Root = Element | Document;

export type Located =
  | { outcome: "element"; element: Element }
  | { outcome: "frame"; element: Element; used: number }
  | Extract<Look, { outcome: "missing" | "ambiguous" | "invalid" }>;

/** Follows scopes and then the locator, as far as this document goes. */
export function locate(path: Part[]): Located {
  let roots: Root[] = [document];
  for (const [index, part] of path.entries()) {
    let matches: Element[];
    try {
      matches = withAriaCache(() => matchPart(part, roots));
    } catch (error) {
      return { outcome: "invalid", reason: String((error as Error).message).split("\n")[0] ?? "" };
    }
    const isLast = index === path.length - 1;
    if (isLast || matches.some(isFrame)) matches = withoutHiddenTwins(matches);
    const [element] = matches;
    if (!element) return { outcome: "missing", part: index };
    if (isLast || matches.some(isFrame)) {
      if (matches.length > 1) {
        const [first, is_any_shown] = [matches.slice(0, 4).map(describe), !isLast || matches.some(isElementVisible)];
        return { outcome: "ambiguous", part: index, count: matches.length, first, is_any_shown };
      }
      return isLast ? { outcome: "element", element } : { outcome: "frame", element, used: index + 1 };
    }
    roots = matches;
  }
  return { outcome: "element", element: document.body ?? document.documentElement };
}

/** A hidden twin does not make a visible match ambiguous. */
export function withoutHiddenTwins(matches: Element[]): Element[] {
  const shown = matches.length > 1 ? matches.filter(isElementVisible) : matches;
  return shown.length ? shown : matches;
}

export function rootsOf(scope: Part[]): Root[] {
  return scope.reduce<Root[]>((roots, part) => matchPart(part, roots), [document]);
}

/** All that a part matches inside scopes of this document. A selector that is not valid matches nothing. */
export function matchesIn(scope: Part[], part: Part): Element[] {
  try {
    return matchPart(part, rootsOf(scope));
  } catch {
    return [];
  }
}

function matchPart(part: Part, roots: Root[]): Element[] {
  const within = (find: (root: Root) => Element[]) => [...new Set(roots.flatMap(find))];
  if (part === "dialog") return topmost(within((root) => byRole(root, ["dialog", "alertdialog"], {})));
  if (typeof part === "string") {
    return within((root) => (part === "iframe" ? descendants(root).filter(isFrame) : byRole(root, [part], {})));
  }
  const matches = within((root) => query(part, root));
  return part.index == null ? matches : matches.slice(part.index, part.index + 1);
}

function query({ by, value, options }: Locator, root: Root): Element[] {
  if (by === "role") return byRole(root, [value.toLowerCase()], options ?? {});
  const engine = Ivya.create({ browser: "chromium", testIdAttribute: "data-testid", exact: false });
  const exact = { exact: options?.exact ?? false };
  const selector = {
    testid: () => getByTestIdSelector(testIdAttribute(), value),
    label: () => getByLabelSelector(value, exact),
    placeholder: () => getByPlaceholderSelector(value, exact),
    text: () => getByTextSelector(value, exact),
    css: () => value,
  }[by]();
  const found = engine.querySelectorAll(engine.parseSelector(selector), root);
  const missed = by === "label" ? labelledBeyondIvya(root, value, exact.exact) : [];
  const all = missed.length ? descendants(root).filter((it) => found.includes(it) || missed.includes(it)) : found;
  return all.filter(meets(options ?? {}));
}

function fits(text: string, wanted: string, exact: boolean | undefined): boolean {
  return exact ? text === wanted : text.toLowerCase().includes(wanted.toLowerCase());
}

/** ivya passes over the label of a custom element, and of a control whose `aria-labelledby` names nothing. */
function labelledBeyondIvya(root: Root, value: string, exact: boolean): Element[] {
  return [...root.querySelectorAll("label")].flatMap((label) => {
    const { control } = label;
    const isMissed = control && (control.localName.includes("-") || control.hasAttribute("aria-labelledby"));
    if (!isMissed || labellersOf(control).length || control.ariaLabel?.trim()) return [];
    return fits(collapse(label.textContent ?? ""), collapse(value), exact) ? control : [];
  });
}

function byRole(root: Root, roles: string[], options: LocatorOptions): Element[] {
  return descendants(root)
    .filter((element) => roles.includes(roleOf(element) ?? "") && !isHiddenFromAria(element))
    .filter(meets(options));
}

function meets(options: LocatorOptions): (element: Element) => boolean {
  const name = options.name == null ? undefined : collapse(options.name);
  const hasName = (element: Element) => name === undefined || fits(nameOf(element), name, options.exact);
  const states: [unknown, (element: Element) => unknown][] = [
    [options.checked, getAriaChecked],
    [options.disabled, isDisabled],
    [options.expanded, getAriaExpanded],
    [options.level, getAriaLevel],
    [options.pressed, getAriaPressed],
    [options.selected, getAriaSelected],
  ];
  return (element) => states.every(([wanted, read]) => wanted == null || read(element) === wanted) && hasName(element);
}

/** The dialog that no other lies over, going by what is drawn at the middle of each. */
function topmost(dialogs: Element[]): Element[] {
  if (dialogs.length < 2) return dialogs;
  const shown = dialogs.filter(isElementVisible);
  const onTop = new Set<Element>();
  const beneath = new Set<Element>();
  for (const dialog of shown) {
    const { x, y, width, height } = dialog.getBoundingClientRect();
    const middle = { x: x + width / 2, y: y + height / 2 };
    const hit = elementAt(middle);
    const winner = shown.findLast((other) => holds(other, hit));
    if (!winner) continue;
    onTop.add(winner);
    for (const lower of document.elementsFromPoint(middle.x, middle.y)) if (lower !== winner) beneath.add(lower);
  }
  const choices = [shown.filter((dialog) => onTop.has(dialog) && !beneath.has(dialog)), shown, dialogs];
  return choices.find((choice) => choice.length)?.slice(-1) ?? [];
}
