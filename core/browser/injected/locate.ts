import { isHiddenFromAria, nameOf, roleOf, withAriaCache } from "./aria.js";
import { collapse, describe, elementAt, holds, isFrame, queryAll, type Root } from "./dom.js";
import type { Locator, LocatorOptions, Look, Part } from "./generated.js";
import { isElementVisible } from "./hidden.js";
import { possiblyNamed } from "./names.js";
import { bearersOf } from "./roles.js";
import { bySelector } from "./selectors.js";
import { checkedState, expandedState, isDisabled, isSelected, levelOf, pressedState } from "./states.js";
import { testIdAttribute } from "./test-id.js";
import { byLabel, byText, fitting } from "./wording.js";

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
    return withAriaCache(() => matchPart(part, rootsOf(scope)));
  } catch {
    return [];
  }
}

function matchPart(part: Part, roots: Root[]): Element[] {
  const within = (find: (root: Root) => Element[]) => [...new Set(roots.flatMap(find))];
  if (part === "dialog") return topmost(within((root) => byRole(root, ["dialog", "alertdialog"], {})));
  if (typeof part === "string") {
    return within((root) => (part === "iframe" ? queryAll(root, "iframe, frame") : byRole(root, [part], {})));
  }
  const matches = within((root) => query(part, root));
  return part.index == null ? matches : matches.slice(part.index, part.index + 1);
}

function query({ by, value, options }: Locator, root: Root): Element[] {
  if (by === "role") return byRole(root, [value.toLowerCase()], options ?? {});
  const exact = options?.exact;
  const found = {
    testid: () => byAttribute(root, testIdAttribute(), fitting(value, true)),
    label: () => byLabel(root, value, exact),
    placeholder: () => byAttribute(root, "placeholder", fitting(value, exact)),
    text: () => byText(root, value, exact),
    css: () => bySelector(root, value),
  }[by]();
  return found.filter(meets(options ?? {}));
}

function byAttribute(root: Root, name: string, fits: (value: string) => boolean): Element[] {
  return queryAll(root, `[${CSS.escape(name)}]`).filter((element) => fits(element.getAttribute(name) ?? ""));
}

function byRole(root: Root, roles: string[], options: LocatorOptions): Element[] {
  return possiblyNamed(queryAll(root, roles.map(bearersOf).join()), collapse(options.name ?? ""))
    .filter((element) => roles.includes(roleOf(element) ?? "") && !isHiddenFromAria(element))
    .filter(meets(options));
}

function meets(options: LocatorOptions): (element: Element) => boolean {
  const name = options.name == null ? undefined : collapse(options.name);
  // In upper case, "ß" is "SS".
  const upper = name?.toUpperCase() ?? "";
  const hasName = (it: Element) => (options.exact ? nameOf(it) === name : nameOf(it).toUpperCase().includes(upper));
  const states: [unknown, (element: Element) => unknown][] = [
    [options.checked, checkedState],
    [options.disabled, isDisabled],
    [options.expanded, expandedState],
    [options.level, levelOf],
    [options.pressed, pressedState],
    [options.selected, isSelected],
  ];
  const demanded = states.filter(([wanted]) => wanted != null);
  return (it) => demanded.every(([wanted, read]) => read(it) === wanted) && (name === undefined || hasName(it));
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
