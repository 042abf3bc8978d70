// The states that an element's role can be in.
import { drawnParent, words } from "./dom.js";
import { remembered } from "./memory.js";
import { roleOf } from "./roles.js";

export const CHECKABLE_ROLES = words("checkbox menuitemcheckbox menuitemradio option radio switch treeitem");
const DISABLEABLE_ROLES = words(`application button checkbox columnheader combobox grid gridcell group link listbox menu
  menubar menuitem menuitemcheckbox menuitemradio option radio radiogroup row rowheader scrollbar searchbox separator
  slider spinbutton switch tab tablist textbox toolbar tree treegrid treeitem`);
const EXPANDABLE_ROLES = words(`application button checkbox columnheader combobox gridcell link listbox menuitem
  menuitemcheckbox menuitemradio row rowheader switch tab treeitem`);
const LEVELLED_ROLES = words("heading listitem row treeitem");
const PRESSABLE_ROLES = words("button");
const SELECTABLE_ROLES = words("columnheader gridcell option row rowheader tab treeitem");
const FIELD_ROLES =
  "checkbox columnheader combobox gridcell listbox radiogroup rowheader searchbox spinbutton switch textbox tree";
const VALIDATED_ROLES = words(`${FIELD_ROLES} application slider`);
const REQUIRABLE_ROLES = words(`${FIELD_ROLES} treegrid`);

function stated(element: Element, attribute: string, roles: Set<string>): string | undefined {
  return roles.has(roleOf(element) ?? "") ? element.getAttribute(attribute)?.toLowerCase() : undefined;
}

const threeWay = (state: string | undefined): boolean | "mixed" => (state === "mixed" ? state : state === "true");

export function checkedState(element: Element): boolean | "mixed" {
  if (element instanceof HTMLInputElement && (element.type === "checkbox" || element.type === "radio"))
    return element.indeterminate ? "mixed" : element.checked;
  return threeWay(stated(element, "aria-checked", CHECKABLE_ROLES));
}

export function pressedState(element: Element): boolean | "mixed" {
  return threeWay(stated(element, "aria-pressed", PRESSABLE_ROLES));
}

/** Nothing, for an element that does not say. */
export function expandedState(element: Element): boolean | undefined {
  if (element instanceof HTMLDetailsElement) return element.open;
  const state = stated(element, "aria-expanded", EXPANDABLE_ROLES);
  return state === undefined ? state : state === "true";
}

export function isSelected(element: Element): boolean {
  if (element instanceof HTMLOptionElement) return element.selected;
  return stated(element, "aria-selected", SELECTABLE_ROLES) === "true";
}

export function levelOf(element: Element): number {
  const level = Number(/^h([1-6])$/.exec(element.localName)?.[1] ?? stated(element, "aria-level", LEVELLED_ROLES));
  return Number.isInteger(level) && level > 0 ? level : 0;
}

const isSaidToBeDisabled = remembered((element: Element): boolean => {
  const state = element.getAttribute("aria-disabled")?.toLowerCase();
  if (state === "true" || state === "false") return state === "true";
  const parent = drawnParent(element);
  return !!parent && isSaidToBeDisabled(parent);
});

export function isDisabled(element: Element): boolean {
  if (element.localName !== "fieldset" && element.matches(":disabled")) return true;
  return DISABLEABLE_ROLES.has(roleOf(element) ?? "") && isSaidToBeDisabled(element);
}

function invalidity(element: Element): string | boolean {
  const state = element.getAttribute("aria-invalid")?.trim().toLowerCase() || "false";
  return state === "grammar" || state === "spelling" ? state : state !== "false";
}

/** The list says so once, for all its options. */
const DISABLED_WITH_LIST = "select[disabled] :not([disabled], optgroup[disabled] *)";

const STATES: [name: string, roles: Set<string>, read: (element: Element) => unknown][] = [
  ["checked", CHECKABLE_ROLES, checkedState],
  ["disabled", DISABLEABLE_ROLES, (element) => isDisabled(element) && !element.matches(DISABLED_WITH_LIST)],
  ["expanded", EXPANDABLE_ROLES, expandedState],
  ["invalid", VALIDATED_ROLES, invalidity],
  ["level", LEVELLED_ROLES, levelOf],
  ["pressed", PRESSABLE_ROLES, pressedState],
  ["required", REQUIRABLE_ROLES, (element) => element.matches(":required, [aria-required=true i]")],
  ["selected", SELECTABLE_ROLES, isSelected],
];

/** As a snapshot writes them. */
export function statesOf(element: Element, role: string): string[] {
  const states: string[] = [];
  for (const [name, roles, read] of STATES) {
    const value = roles.has(role) && read(element);
    if (value) states.push(value === true ? name : `${name}=${value}`);
  }
  return states;
}
