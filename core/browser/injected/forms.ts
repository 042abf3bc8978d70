import { getAriaChecked, getAriaCheckedRoles } from "ivya/utils";
import { roleOf } from "./aria.js";
import { collapse, describe, focusedElement, holds, isFrame } from "./dom.js";
import type { Choice, Look } from "./generated.js";
import { raise } from "./guard.js";
import { blocked, ifDisabled, ifHidden, unfit } from "./refusal.js";

const FIELDS = "input, textarea, select";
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
  control.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  control.dispatchEvent(new Event("change", { bubbles: true }));
}

/** Moves the focus, and guards the keys that follow. */
export function focus(element: Element): Look {
  let receiver = controlOf(element);
  while (isEditableRegion(receiver) && receiver.parentElement?.isContentEditable) receiver = receiver.parentElement;
  (receiver as HTMLElement).focus();
  const focused = focusedElement();
  if (!holds(receiver, focused)) {
    const holder = focused && focused !== document.body ? `, which is on ${describe(focused)}` : "";
    return ifHidden(receiver) ?? ifDisabled(receiver) ?? blocked(receiver, `does not take the focus${holder}`);
  }
  raise("keys", receiver);
  return asField(focused);
}

function asField(element: Element | null): Look {
  return { outcome: "field", kind: element?.matches("input[type=password]") ? "password" : "text", origin };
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
    if (isTextControl) field.select();
    else getSelection()?.selectAllChildren(field);
  }
  const kind = isPicked ? "picked" : type === "password" || type === "number" ? type : "text";
  return { outcome: "field", kind, origin };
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

/** `done` if the box is in the wanted state, and nothing if a click would be needed. */
export function ifNoToggle(element: Element, checked: boolean): Look | undefined {
  const box = controlOf(element);
  const role = box.matches("input[type=checkbox], input[type=radio]") ? (box as HTMLInputElement).type : roleOf(box);
  if (!getAriaCheckedRoles().includes(role ?? "")) return unfit(box, "is not a checkbox, a radio button or a switch");
  const state = getAriaChecked(box);
  if (state === checked) return { outcome: "done" };
  return role === "radio" && !checked ? unfit(box, "is a radio button, which only choosing another clears") : undefined;
}

export function ifNoFileInput(element: Element, count: number): Look | undefined {
  const input = controlOf(element);
  if (!(input instanceof HTMLInputElement) || input.type !== "file") return unfit(input, "is not a file input");
  return count > 1 && !input.multiple ? unfit(input, "takes one file only") : ifDisabled(input);
}

/** DevTools ignores an empty list of files. */
export function clearFiles(element: Element): Look {
  const input = controlOf(element) as HTMLInputElement;
  input.value = "";
  announceChange(input);
  return { outcome: "done" };
}
