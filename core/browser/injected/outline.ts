// Reads the accessibility tree. The engine writes it as YAML and fills in the frames.
import { isHiddenFromAria, nameOf, roleOf, withAriaCache } from "./aria.js";
import { collapse, drawnChildren, isFrame, queryAll } from "./dom.js";
import type { OutlineNode } from "./generated.js";
import { textAfter, textBefore } from "./generated-text.js";
import { gapAround, isFolded } from "./names.js";
import { isPlain } from "./roles.js";
import { statesOf } from "./states.js";

const MASK = "********";

interface Branch {
  element: Element;
  role: string;
  children: (Branch | string)[];
}

/** What is listed under an element: what it draws, and then what it owns. */
export function spokenChildren(element: Element): Node[] {
  const hidesText =
    isFolded(element) || (element instanceof HTMLOptionElement && element.getAttribute("label")?.trim());
  const drawn = hidesText ? [...element.children] : drawnChildren(element);
  const ids = element.getAttribute("aria-owns")?.split(/\s+/);
  return ids ? [...drawn, ...ids.flatMap((id) => document.getElementById(id) ?? [])] : drawn;
}

function addText({ children }: Branch, text: string): void {
  if (!text) return;
  if (typeof children.at(-1) === "string") children[children.length - 1] += text;
  else children.push(text);
}

function isRunOfText(element: Element): boolean {
  return !gapAround(element) && element.childNodes.length === 1 && element.firstChild instanceof Text;
}

/** A `generic` that holds nothing says nothing. */
function isBlank(child: Branch | string): boolean {
  return typeof child === "string" ? !child.trim() : child.role === "generic" && child.children.every(isBlank);
}

function grow(parent: Branch, node: Node, seen: Set<Node>): void {
  if (seen.has(node)) return;
  seen.add(node);
  if (node instanceof Text && parent.role !== "textbox") addText(parent, node.data);
  if (!(node instanceof Element) || isHiddenFromAria(node)) return;

  const role = isFrame(node) ? "iframe" : roleOf(node);
  const isTransparent = !role || isPlain(role) || (role === "generic" && isRunOfText(node));
  const branch: Branch = isTransparent ? parent : { element: node, role, children: [] };
  if (!isTransparent) {
    parent.children.push(branch);
    addText(branch, shownValue(node));
  }
  if (role === "iframe") return;
  const gap = gapAround(node);
  addText(branch, gap + textBefore(node));
  for (const child of spokenChildren(node)) grow(branch, child, seen);
  addText(branch, textAfter(node) + gap);
}

export function shownValue(element: Element): string {
  if (!(element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement)) return "";
  if (element.type === "password") return element.value && MASK;
  return ["checkbox", "radio", "file"].includes(element.type) ? "" : element.value;
}

function propertiesOf({ element, role }: Branch, name: string): [string, string][] {
  const href = role === "link" ? element.getAttribute("href") : null;
  if (href !== null) return [["url", href.replace(/^(data:[^,]*,).*/s, "$1…")]];
  const placeholder = role === "textbox" ? element.getAttribute("placeholder") : null;
  return placeholder !== null && placeholder !== name ? [["placeholder", placeholder]] : [];
}

export function namesWithoutPasswords(): (element: Element) => string {
  // A row or a cell is named after what it holds, the values of its fields included.
  const passwords = (queryAll(document, "input[type=password]") as HTMLInputElement[]).filter(shownValue);
  if (!passwords.length) return nameOf;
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
    const tidy = children
      .map((child) => (typeof child === "string" ? collapse(child) : child))
      .filter((it) => !isBlank(it));
    if (tidy.length === 1 && tidy[0] === parentName) return;
    for (const child of tidy) {
      if (typeof child === "string") nodes.push({ kind: "text", depth, text: child });
      else if (child.role === "iframe") nodes.push({ kind: "frame", depth, index: frames.push(child.element) - 1 });
      else {
        const name = maskedName(child.element);
        const [states, properties] = [statesOf(child.element, child.role), propertiesOf(child, name)];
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
