// Editors that keep their text in a model of their own, and draw the page from it.
import { beginInput, frame } from "./activity.js";
import { editContextOf, focusedElement, holds } from "./dom.js";
import { asField, controlOf, FIELDS, focus } from "./forms.js";
import type { Look } from "./generated.js";
import { lower, raise } from "./guard.js";
import { blocked, ifDisabled, ifHidden } from "./refusal.js";

/** Each code editor's frame, with the element that takes its keys. */
const CODE_EDITORS = Object.entries({
  ".monaco-editor": ".native-edit-context, textarea.inputarea",
  ".CodeMirror": ".CodeMirror-code[contenteditable], :scope > div > textarea",
  ".cm-editor": ".cm-content",
});
const CODE_FRAMES = CODE_EDITORS.map(([selector]) => selector).join();
const CODE_LINES = ".view-line, .CodeMirror-line";
const RICH_EDITORS = ".ProseMirror, .public-DraftEditor-content";
const EDITORS = `${CODE_FRAMES}, ${RICH_EDITORS}`;

interface Editor {
  root: Element;
  input: HTMLElement;
  isCode: boolean;
}

let current: Editor | undefined;

/** The editor that is all that a wrapper holds, or that has taken a hidden textarea's place. */
function rootWithin(element: Element): Element | undefined {
  const successor = element.localName === "textarea" && ifHidden(element) ? element.nextElementSibling : null;
  if (successor?.matches(".CodeMirror")) return successor;
  if ((element as HTMLElement).isContentEditable) return undefined;
  const [first, ...others] = [...element.querySelectorAll(`${EDITORS}, ${FIELDS}`)].filter((it) => !ifHidden(it));
  return first?.matches(EDITORS) && others.every((other) => first.contains(other)) ? first : undefined;
}

export function editorOf(named: Element): Editor | undefined {
  const element = controlOf(named);
  const isOwnRoot = element.matches(RICH_EDITORS) || editContextOf(element);
  const root = element.closest(CODE_FRAMES) ?? (isOwnRoot ? element : rootWithin(element));
  if (!root) return undefined;
  const inputSelector = CODE_EDITORS.find(([selector]) => root.matches(selector))?.[1];
  const input = inputSelector ? root.querySelector<HTMLElement>(inputSelector) : (root as HTMLElement);
  // An editor's search box is a field like any other.
  const isOtherField = element !== input && element.matches(FIELDS) && root.contains(element);
  return input && !isOtherField ? { root, input, isCode: !!inputSelector } : undefined;
}

/** The lines that the code editor around a field draws, without their numbers. They may be in any order in the page. */
export function codeAround(field: Element): string | undefined {
  const topOf = (line: Element): number => line.getBoundingClientRect().top;
  const lines = [...(field.closest(CODE_FRAMES)?.querySelectorAll(CODE_LINES) ?? [])];
  const texts = lines.sort((one, other) => topOf(one) - topOf(other)).map((line) => line.textContent);
  return lines.length ? texts.join("\n").replaceAll("\u00a0", " ") : undefined;
}

export function prepareEditor(editor: Editor): Look {
  const { root, input, isCode } = editor;
  const isReadOnly = input.matches("[readonly], [aria-readonly=true], [contenteditable=false]");
  const refusal = ifHidden(root) ?? ifDisabled(input) ?? (isReadOnly ? blocked(root, "is read-only") : undefined);
  const look = refusal ?? focus(input);
  if (look.outcome !== "field") return look;
  current = editor;
  return asField(input, isCode ? "code_editor" : "editor");
}

export function guardEditor(): Look {
  if (!current?.input.isConnected) return { outcome: "replaced" };
  if (!holds(current.input, focusedElement())) return blocked(current.root, "lost the focus");
  raise("keys", current.input);
  return { outcome: "ready" };
}

/** Whether the page took the event. The real clipboard is left alone. */
function sendClipboard(input: Element, type: "copy" | "paste", clipboardData: DataTransfer): boolean {
  const event = new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true });
  beginInput();
  return !input.dispatchEvent(event);
}

export async function paste(text: string): Promise<Look> {
  lower();
  // Some editors learn of a new selection only from an event that follows it.
  await frame();
  const look = guardEditor();
  if (!current || look.outcome !== "ready") return look;
  const context = current.isCode ? undefined : editContextOf(current.input);
  context?.updateSelection(0, context.text.length);
  const data = new DataTransfer();
  data.setData("text/plain", text);
  return text && sendClipboard(current.input, "paste", data) ? { outcome: "done" } : look;
}

/** All of a code editor must be selected. */
function textOf({ input, isCode }: Editor): string {
  const copied = new DataTransfer();
  if (isCode) sendClipboard(input, "copy", copied);
  if (copied.types.includes("text/plain")) return copied.getData("text/plain");
  return editContextOf(input)?.text ?? (input as HTMLTextAreaElement).value ?? input.textContent;
}

/** An editor may indent code anew, and turn the marks in prose into formatting. */
export async function confirmText(text: string): Promise<Look> {
  lower();
  await frame();
  if (!current?.input.isConnected) return { outcome: "done" };
  const free = current.root.matches(RICH_EDITORS) ? /[^\p{L}\p{N}]/gu : /[\s\u200b]/g;
  const isSame = textOf(current).replace(free, "") === text.replace(free, "");
  return isSame
    ? { outcome: "done" }
    : { outcome: "blocked", reason: "the editor holds another text than it was given" };
}
