// What assistive technology is told of an element.
import { selfAndAncestors } from "./dom.js";
import { roleOf } from "./roles.js";

export { generatedText, nameOf } from "./names.js";
export { isHiddenFromAria, roleOf, withAriaCache } from "./roles.js";

const DISABLEABLE_ROLES = new Set(
  `application button checkbox columnheader combobox grid gridcell group link listbox menu menubar menuitem
  menuitemcheckbox menuitemradio option radio radiogroup row rowheader scrollbar searchbox select separator slider
  spinbutton switch tab tablist textbox toolbar tree treegrid treeitem`.split(/\s+/),
);

export function isDisabled(element: Element): boolean {
  if (element.localName !== "fieldset" && element.matches(":disabled")) return true;
  if (!DISABLEABLE_ROLES.has(roleOf(element) ?? "")) return false;
  for (const holder of selfAndAncestors(element)) {
    const stated = holder.getAttribute("aria-disabled")?.toLowerCase();
    if (stated === "true" || stated === "false") return stated === "true";
  }
  return false;
}
