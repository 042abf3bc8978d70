import { beginInput } from "./activity.js";
import { roleOf } from "./aria.js";
import { collapse, describe, focusedElement, holds, isFrame } from "./dom.js";
import type { Choice, FieldKind, Look } from "./generated.js";
import { raise } from "./guard.js";
import { holdsPassword } from "./passwords.js";
import { blocked, ifDisabled, ifHidden, unfit } from "./refusal.js";
import { CHECKABLE_ROLES, checkedState } from "./states.js";

export const FIELDS = "input, textarea, select";
export const CONTROLS = `${FIELDS}, button, a, [role=button], [role=link], [role=checkbox], [role=radio], [role=switch]`;
const TYPED_INPUTS = ["text", "email", "number", "password", "search", "tel", "url"];
const PICKED_INPUTS = ["color", "date", "datetime-local", "month", "range", "time", "week"];

function isEditableRegion(element: Element): element is HTMLElement {
  return element instanceof HTMLElement && element.isContentEditable;
}

/** The control that an element stands for, as a label or a button's caption does. */
export function controlOf(element: Element): Element {
  if (element.matches(CONTROLS) || isEditableRegion(element)) return element;
  const holder = element.closest("button, [role=button], [role=checkbox], [role=radio], [role=switch]");
  return holder ?? element.closest("label")?.control ?? element;
}

function announceChange(control: Element): void {
  beginInput();
  control.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  control.dispatchEvent(new Event("change", { bubbles: true }));
}

/** The fields that were shown when a field was first given the focus. */
const shownBeside = new WeakMap<Element, Set<Element>>();

function shownFields(field: Element): Element[] {
  const roots = new Set([document, field.getRootNode() as Document | ShadowRoot]);
  const fields = [...roots].flatMap((root) => [...root.querySelectorAll("input, textarea")]);
  return fields.filter((it) => it.checkVisibility({ visibilityProperty: true }));
}

/** A search box may open a larger one and pass the focus on. A field that was there already is another field. */
function isHeir(field: Element, focused: Element | null): focused is Element {
  const before = shownBeside.get(field);
  if (!before || !focused || before.has(focused) || !shownFields(field).includes(focused)) return false;
  const kindOf = (it: Element) => (it as HTMLInputElement).type.replace(/^(search|textarea)$/, "text");
  return kindOf(field) === kindOf(focused) && !(focused as HTMLInputElement).readOnly;
}

/** Moves the focus, and guards the keys that follow. */
export function focus(element: Element): Look {
  let receiver = controlOf(element);
  while (isEditableRegion(receiver) && receiver.parentElement?.isContentEditable) receiver = receiver.parentElement;
  if (receiver.matches("input, textarea") && !shownBeside.has(receiver))
    shownBeside.set(receiver, new Set(shownFields(receiver)));
  (receiver as HTMLElement).focus();
  const focused = focusedElement();
  if (!holds(receiver, focused)) {
    const holder = focused && focused !== document.body ? `, which is on ${describe(focused)}` : "";
    if (!isHeir(receiver, focused))
      return ifHidden(receiver) ?? ifDisabled(receiver) ?? blocked(receiver, `does not take the focus${holder}`);
    receiver = focused;
  }
  raise("keys", receiver);
  return asField(focused);
}

/** A key for a plain element goes where it would after a click there: to what holds it, and never to another field. */
export function focusForKey(element: Element): Look {
  const look = focus(element);
  const modal = document.querySelector(":modal");
  const isInert = element.closest("[inert]") || (modal && !element.closest(":modal"));
  const isPlain = !controlOf(element).matches(`${CONTROLS}, [contenteditable], [tabindex]`);
  if (look.outcome === "field" || !isPlain || isInert || ifHidden(element)) return look;
  (focusedElement() as HTMLElement | null)?.blur();
  const holder = element.closest<HTMLElement>("[tabindex], dialog");
  if (holder) holder.focus();
  else window.focus();
  const focused = focusedElement();
  if (!focused || !holds(focused, element)) return look;
  raise("keys", focused);
  return asField(focused);
}

export function asField(element: Element | null, kind?: FieldKind): Look {
  kind ??= element && holdsPassword(element) ? "password" : "text";
  return { outcome: "field", kind, origin };
}

/** `field`, if keys would go to this document. */
export function ifFocused(): Look | undefined {
  const focused = focusedElement();
  const hasKeys = (window === top || document.hasFocus()) && !(focused && isFrame(focused));
  return hasKeys ? asField(focused) : undefined;
}

/** Selects all that the field holds, so that the next text replaces it. */
export function prepareFill(element: Element): Look {
  const field = controlOf(element);
  const type = field instanceof HTMLInputElement ? field.type : undefined;
  const isTextControl = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
  if (type && !TYPED_INPUTS.includes(type) && !PICKED_INPUTS.includes(type)) return unfit(field, "takes no text");
  if (!isTextControl && !isEditableRegion(field)) {
    const mayBecomeEditable = field.hasAttribute("contenteditable");
    return (mayBecomeEditable ? blocked : unfit)(field, "is not an input, a textarea or an editable region");
  }
  const isReadOnly = isTextControl ? field.readOnly : field.getAttribute("aria-readonly") === "true";
  const refusal = ifHidden(element) ?? ifDisabled(field) ?? (isReadOnly ? blocked(field, "is read-only") : undefined);
  if (refusal) return refusal;

  const isPicked = !!type && PICKED_INPUTS.includes(type);
  const focused = focus(field);
  if (!isPicked) {
    if (focused.outcome !== "field") return focused;
    if (isTextControl) (focusedElement() as HTMLInputElement).select();
    else getSelection()?.selectAllChildren(field);
  }
  return asField(field, isPicked ? "picked" : type === "number" ? type : undefined);
}

/** Dates, colours and ranges take no typing. */
export function setPicked(element: Element, text: string): Look {
  const input = controlOf(element) as HTMLInputElement;
  const previous = input.value;
  const value = input.type === "color" ? text.trim().toLowerCase() : text.trim();
  input.value = value;
  if (input.value !== value) {
    input.value = previous;
    return { outcome: "invalid", reason: `${describe(input)} does not accept ${JSON.stringify(text)}` };
  }
  announceChange(input);
  return { outcome: "done" };
}

function findOption(options: HTMLOptionElement[], choice: Choice): HTMLOptionElement | undefined {
  if (typeof choice === "string")
    return findOption(options, { value: choice }) ?? findOption(options, { label: choice });
  if ("index" in choice) return options[choice.index];
  return options.find(({ value, label }) =>
    "value" in choice ? value === choice.value : collapse(label) === collapse(choice.label),
  );
}

export function select(element: Element, choices: Choice[]): Look {
  const list = controlOf(element);
  if (!(list instanceof HTMLSelectElement)) return unfit(list, "is not a <select>");
  if (choices.length > 1 && !list.multiple) return unfit(list, "takes one option only");
  const refusal = ifHidden(element) ?? ifDisabled(list);
  if (refusal) return refusal;

  const options = [...list.options];
  const chosen = new Set<HTMLOptionElement>();
  for (const choice of choices) {
    const option = findOption(options, choice);
    if (!option) {
      const present = options.slice(0, 20).map(({ label, value }) => `${JSON.stringify(label)} (value ${value})`);
      if (options.length > present.length) present.push(`${options.length - present.length} more`);
      return { outcome: "no_option", wanted: JSON.stringify(choice), present };
    }
    if (option.matches(":disabled")) return blocked(option, "is disabled");
    chosen.add(option);
  }
  list.selectedIndex = -1;
  for (const option of chosen) option.selected = true;
  announceChange(list);
  return { outcome: "done" };
}

/** The open list of a `<select>` is a native window, which the mouse cannot reach. */
export function chooseOption(list: HTMLSelectElement, option: HTMLOptionElement): Look {
  if (option.matches(":disabled")) return blocked(option, "is disabled");
  if (getComputedStyle(option).display === "none") return blocked(option, "is hidden");
  // Losing the focus closes the list.
  list.blur();
  list.focus();
  return option.selected ? { outcome: "done" } : select(list, [{ index: option.index }]);
}

export function stateOf(box: Element): boolean | string {
  return checkedState(controlOf(box));
}

/** `done` if the box is in the wanted state, and nothing if a click would be needed. */
export function ifNoToggle(element: Element, checked: boolean): Look | undefined {
  const box = controlOf(element);
  const role = box.matches("input[type=checkbox], input[type=radio]") ? (box as HTMLInputElement).type : roleOf(box);
  if (!CHECKABLE_ROLES.has(role ?? "")) return unfit(box, "is not a checkbox, a radio button or a switch");
  const state = checkedState(box);
  if (state === checked) return { outcome: "done" };
  return role === "radio" && !checked ? unfit(box, "is a radio button, which only choosing another clears") : undefined;
}

/** Nothing, for an element whose click may open a file chooser. */
export function prepareUpload(element: Element, count: number): Look | undefined {
  const input = controlOf(element);
  if (input.matches("input[type=file]")) return ifDisabled(input) ?? (count ? { outcome: "ready" } : clearFiles(input));
  const isButton = !input.matches(FIELDS) || input.matches("[type=button], [type=image], [readonly]");
  return isButton && count ? undefined : unfit(input, "is not a file input");
}

/** DevTools ignores an empty list of files. */
function clearFiles(element: Element): Look {
  const input = controlOf(element) as HTMLInputElement;
  input.value = "";
  announceChange(input);
  return { outcome: "done" };
}
