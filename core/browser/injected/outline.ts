// Reads the accessibility tree. The engine writes it as YAML and fills in the frames.
import {
  getAriaChecked,
  getAriaCheckedRoles,
  getAriaExpanded,
  getAriaLevel,
  getAriaLevelRoles,
  getAriaPressed,
  getAriaSelected,
  getAriaSelectedRoles,
} from "ivya/utils";
import { generatedText, isDisabled, isHiddenFromAria, nameOf, roleOf, withAriaCache } from "./aria.js";
import { collapse, descendants, isFrame } from "./dom.js";
import type { OutlineNode } from "./generated.js";

const MASK = "********";

interface Branch {
  element: Element;
  role: string;
  children: (Branch | string)[];
}

const FIELD_ROLES =
  "checkbox columnheader combobox gridcell listbox radiogroup rowheader searchbox spinbutton switch textbox tree".split(
    " ",
  );
const VALIDATED_ROLES = [...FIELD_ROLES, "application", "slider"];
const REQUIRABLE_ROLES = [...FIELD_ROLES, "treegrid"];

export function drawnChildren(element: Element): Node[] {
  if (element.matches("details:not([open])")) return [...element.children];
  if (element instanceof HTMLOptionElement && element.getAttribute("label")) return [];
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  if (assigned.length) return assigned;
  const own = [...element.childNodes].filter((child) => !(child as Element | Text).assignedSlot);
  return [...own, ...(element.shadowRoot?.childNodes ?? [])];
}

export function ownedBy(element: Element): Element[] {
  const ids = element.getAttribute("aria-owns")?.split(/\s+/) ?? [];
  return ids.map((id) => document.getElementById(id)).filter((owned) => owned !== null);
}

function addText({ children }: Branch, text: string): void {
  if (typeof children.at(-1) === "string") children[children.length - 1] += text;
  else children.push(text);
}

function grow(parent: Branch, node: Node, seen: Set<Node>): void {
  if (seen.has(node)) return;
  seen.add(node);
  if (node instanceof Text && parent.role !== "textbox") addText(parent, node.data);
  if (!(node instanceof Element) || isHiddenFromAria(node)) return;

  const role = isFrame(node) ? "iframe" : roleOf(node);
  const isTransparent = !role || role === "presentation" || role === "none";
  const branch: Branch = isTransparent ? parent : { element: node, role, children: [] };
  if (!isTransparent) {
    parent.children.push(branch);
    addText(branch, shownValue(node));
  }
  if (role === "iframe") return;
  const gap = getComputedStyle(node).display !== "inline" || node.localName === "br" ? " " : "";
  addText(branch, gap + generatedText(node, "::before"));
  for (const child of [...drawnChildren(node), ...ownedBy(node)]) grow(branch, child, seen);
  addText(branch, generatedText(node, "::after") + gap);
}

export function shownValue(element: Element): string {
  if (!(element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement)) return "";
  if (element.type === "password") return element.value && MASK;
  return ["checkbox", "radio", "file"].includes(element.type) ? "" : element.value;
}

function invalidity(element: Element): string | boolean {
  const stated = element.getAttribute("aria-invalid")?.trim().toLowerCase() || "false";
  return stated === "grammar" || stated === "spelling" ? stated : stated !== "false";
}

export function statesOf({ element, role }: Omit<Branch, "children">): string[] {
  const flag = (name: string, value: unknown) => (value === true ? name : value && `${name}=${value}`);
  return [
    flag("checked", getAriaCheckedRoles().includes(role) && getAriaChecked(element)),
    flag("disabled", isDisabled(element)),
    flag("expanded", role !== "group" && getAriaExpanded(element) === true),
    flag("invalid", VALIDATED_ROLES.includes(role) && invalidity(element)),
    flag("level", getAriaLevelRoles().includes(role) && getAriaLevel(element)),
    flag("pressed", getAriaPressed(element)),
    flag("required", REQUIRABLE_ROLES.includes(role) && element.matches(":required, [aria-required=true i]")),
    flag("selected", getAriaSelectedRoles().includes(role) && getAriaSelected(element)),
  ].filter((state) => typeof state === "string");
}

function propertiesOf({ element, role }: Branch, name: string): [string, string][] {
  const [href, placeholder] = [element.getAttribute("href"), element.getAttribute("placeholder")];
  if (role === "link" && href !== null) return [["url", href]];
  return role === "textbox" && placeholder !== null && placeholder !== name ? [["placeholder", placeholder]] : [];
}

export function namesWithoutPasswords(): (element: Element) => string {
  // A row or a cell is named after what it holds, the values of its fields included.
  const passwords = descendants(document).filter(
    (input): input is HTMLInputElement => input.matches("input[type=password]") && !!shownValue(input),
  );
  return (element) =>
    passwords
      .filter((input) => input !== element && (element.contains(input) || element.hasAttribute("aria-labelledby")))
      .reduce((name, { value }) => name.replaceAll(collapse(value) || MASK, MASK), nameOf(element));
}

/** A flat list with depths, since a page may nest deeper than JSON should. */
export function outline(root: Element): { nodes: OutlineNode[]; frames: Element[] } {
  const nodes: OutlineNode[] = [];
  const frames: Element[] = [];
  const maskedName = namesWithoutPasswords();

  function list({ children }: Branch, depth: number, parentName: string): void {
    const tidy = children.map((child) => (typeof child === "string" ? collapse(child) : child)).filter(Boolean);
    if (tidy.length === 1 && tidy[0] === parentName) return;
    for (const child of tidy) {
      if (typeof child === "string") nodes.push({ kind: "text", depth, text: child });
      else if (child.role === "iframe") nodes.push({ kind: "frame", depth, index: frames.push(child.element) - 1 });
      else {
        const name = maskedName(child.element);
        const [states, properties] = [statesOf(child), propertiesOf(child, name)];
        nodes.push({ kind: "element", depth, role: child.role, name, states, properties });
        list(child, depth + 1, name);
      }
    }
  }

  withAriaCache(() => {
    const top: Branch = { element: root, role: "", children: [] };
    grow(top, root, new Set());
    list(top, 0, "");
  });
  return { nodes, frames };
}
