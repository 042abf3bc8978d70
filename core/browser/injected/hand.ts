// Reports what a person does. It runs in the isolated world, and only in a recording by hand.
import { endInput, frame, inputTimers } from "./activity.js";
import { collapse, holds, treesIn } from "./dom.js";
import { controlOf, ifNoToggle, stateOf } from "./forms.js";
import type { Deed, Point, Purpose, Report, Scene, Subject } from "./generated.js";
import { noteEntry, noteInput, takeHoversFor, watchReveals } from "./hand-hovers.js";
import { chordOf, isCharacter, modifiersOf, onlyEdits } from "./hand-keys.js";
import {
  claimAbout,
  isCode,
  isEditor,
  isField,
  isLarge,
  isPlainField,
  pointedAt,
  positionIn,
  shownTexts,
  subjectOf,
} from "./hand-subjects.js";
import { holdsPassword, notePasswords } from "./passwords.js";
import { refOf } from "./refs.js";

/** A DevTools binding, which the page's world does not have. */
declare function reportDeed(json: string): void;

const LEAST_DRAG_PX = 12;
const BUTTONS = ["left", "middle", "right"];
const BOXES = "input:is([type=checkbox], [type=radio]), [role=checkbox], [role=radio], [role=switch]";
/** Their pickers are native, and the value that comes of them is recorded. */
const PICKERS = "select, option, input:is([type=range], [type=color], [type=date], [type=time], [type=datetime-local])";

/** The field that is being typed in, as it was before the first key. */
let typing: { field: Element; scene: Scene } | undefined;
/** What is no field, but has just been given letters. A space is then one more. */
let spelling: Element | undefined;
let announced: Element | undefined;
let pressed: { element: Element; down: MouseEvent; position: Point; subject: Subject | null } | undefined;
/** How many presses in a row have been told as clicks. */
let clickCount = 0;
/** The list whose option was just clicked, which says all. */
let clickedList: Element | null = null;
let latestScene: Scene | undefined;
let chooser: Element | undefined;
let uploaded: File[] = [];
let hasReportedEntry = window === top;

function report(message: Report): void {
  reportDeed(JSON.stringify(message, (_, value) => (typeof value === "string" ? value.toWellFormed() : value)));
}

/** A closed shadow root hides the kind of its field. */
const maySeal = (it: Element): boolean => it.localName.includes("-") && !it.shadowRoot && !it.childElementCount;

function isPassword(field: Element): boolean {
  treesIn(document).forEach(notePasswords);
  return holdsPassword(field) || maySeal(field);
}

function sceneOf(element: Element, purpose?: Purpose): Scene {
  return {
    element: `${performance.timeOrigin} ${refOf(element)}`,
    subject: purpose ? subjectOf(element, purpose) : null,
    is_password: isPassword(element),
    origin,
    timers: inputTimers(),
    texts: window === top ? shownTexts() : null,
  };
}

function tell(deed: Deed, scene: Scene, replaces_last = false): void {
  if (scene !== typing?.scene) typing = undefined;
  [spelling, latestScene] = [undefined, scene];
  report({ report: "deed", deed, scene, replaces_last });
}

/** False for what is no box, or would not simply change its state. */
function tellToggle(element: Element): boolean {
  const [box, state] = [controlOf(element), stateOf(element)];
  if (!box.matches(BOXES) || state === "mixed" || ifNoToggle(box, !state)) return false;
  tell({ did: "toggle", checked: !state }, sceneOf(box.checkVisibility() ? box : element, "toggle"));
  return true;
}

function onPointerDown(event: MouseEvent, hit: Element): void {
  const clicksBefore = clickCount;
  [pressed, chooser, clickCount] = [undefined, undefined, 0];
  const isOnScrollbar = hit.scrollHeight > hit.clientHeight && hit.clientWidth > 0 && event.offsetX > hit.clientWidth;
  clickedList = hit.matches("select:is([multiple], [size]) option") ? hit.closest("select") : null;
  const [pointed, button] = [clickedList ? hit : pointedAt(hit), BUTTONS[event.button]];
  const control = controlOf(pointed);
  if (!button || isOnScrollbar || control.matches(":disabled")) return;
  for (const host of takeHoversFor(pointed)) tell({ did: "hover" }, sceneOf(host, "point"));
  const modifiers = modifiersOf(event);
  const isPlain = button === "left" && !modifiers.length;
  if ((control.matches(PICKERS) && !clickedList) || (isPlain && tellToggle(pointed))) return;
  const element = isPlainField(control) && control.checkVisibility() ? control : pointed;
  const [scene, position] = [sceneOf(element, "point"), positionIn(element, event)];
  const needsPosition = !isField(element) && (isLarge(element) || isEditor(element) || element.matches("canvas, svg"));
  const only_focuses = isPlain && isPlainField(element);
  tell({ did: "click", button, modifiers, position: needsPosition ? position : null, only_focuses }, scene);
  pressed = { element, down: event, position, subject: scene.subject };
  clickCount = clicksBefore + 1;
}

function onRelease(event: MouseEvent): void {
  const from = pressed;
  pressed = undefined;
  const distance = from ? Math.hypot(event.clientX - from.down.clientX, event.clientY - from.down.clientY) : 0;
  if (from && distance >= LEAST_DRAG_PX && !isField(from.element)) {
    const isSelecting = event.type === "pointerup" && getSelection()?.type === "Range" && !isEditor(from.element);
    const isSlip = from.element.matches("a, button") && holds(from.element, event.composedPath()[0] as Element);
    // What is dragged, or a likeness of it, may lie under the pointer.
    const isCarried = (it: Element) => holds(from.element, it) || it.textContent === from.element.textContent;
    const under = document.elementsFromPoint(event.clientX, event.clientY);
    const to = from.element.matches("canvas") ? from.element : (under.find((it) => !isCarried(it)) ?? under[0]);
    if (to && !isSelecting && !isSlip) {
      const scene = { ...sceneOf(from.element), subject: from.subject };
      const places = { position: from.position, to_position: positionIn(to, event) };
      tell({ did: "drag", to: subjectOf(to, "wait"), ...places }, scene, true);
    }
  }
  report({ report: "released" });
}

function onKeyDown(event: KeyboardEvent, element: Element): void {
  const key = chordOf(event);
  if (key) clickedList = null;
  if (!key || (element.matches("select") && !key.endsWith("Tab"))) return;
  const type = (): void => tell({ did: "type", text: event.key }, sceneOf(element));
  if (isEditor(element)) {
    if (isCharacter(event)) type();
    else tell({ did: "press", key, only_focuses: false }, sceneOf(element));
  } else if (isField(element) && isCharacter(event)) {
    // The page may take a key for itself, as a comma that ends a tag.
    setTimeout(() => event.defaultPrevented && type());
  } else if (isCharacter(event) && !event.altKey && (key !== "Space" || spelling === element || maySeal(element))) {
    type();
    spelling = element;
  } else if (!(isField(element) && onlyEdits(key, element)) && !(key === "Space" && tellToggle(element))) {
    const only_focuses = /^(Shift\+)?Tab$/.test(key) && (isPlainField(element) || !isField(element));
    const purpose = element.matches("html, body") ? undefined : "point";
    tell({ did: "press", key, only_focuses }, sceneOf(element, purpose));
  }
}

function beginTyping(field: Element): Scene {
  if (typing?.field !== field) typing = { field, scene: sceneOf(field, "type") };
  return typing.scene;
}

function onBeforeInput(_: Event, field: Element): void {
  announced = field;
  if (isField(field) && !isCode(field)) beginTyping(field);
}

function onInput({ inputType }: InputEvent, field: Element): void {
  // A script's `execCommand` raises a trusted `input` too, but no `beforeinput`.
  const isByPerson = announced === field || !inputType || inputType === "insertReplacementText";
  announced = undefined;
  if (field === clickedList) return;
  if (field instanceof HTMLSelectElement) {
    const labels = [...field.selectedOptions].map(({ label, value }) => collapse(label) || value);
    tell({ did: "select", labels }, sceneOf(field, "choose"));
  } else if (field instanceof HTMLInputElement && field.files) {
    uploaded = [...field.files];
    tell({ did: "upload", count: uploaded.length }, sceneOf(field, "upload"), chooser === field);
  } else if (isByPerson && isField(field) && !isCode(field)) {
    const scene = beginTyping(field);
    tell({ did: "fill", value: field.value }, scene, inputType === "insertLineBreak");
  }
}

function typeIntoEditor(text: string | undefined, element: Element): void {
  if (text && isEditor(element)) tell({ did: "type", text }, sceneOf(element));
}

/** The engine looks for a frame's place in its page now, since the first click there may remove it. */
function onPointerOver(_: Event, element: Element): void {
  if (!hasReportedEntry) report({ report: "entered" });
  hasReportedEntry = true;
  noteEntry(element);
}

function afterInput(): void {
  noteInput();
  void frame().then(endInput);
}

const HANDLERS: Record<string, (event: never, element: Element) => void> = {
  pointerover: onPointerOver,
  pointerdown: onPointerDown,
  pointerup: onRelease,
  drop: (event: DragEvent) =>
    event.dataTransfer?.files.length && !pressed ? report({ report: "dropped_files" }) : onRelease(event),
  dragend: onRelease,
  dblclick: () => clickCount > 1 && report({ report: "double_click" }),
  keydown: onKeyDown,
  keyup: () => {},
  beforeinput: onBeforeInput,
  input: onInput,
  paste: (event: ClipboardEvent, element) => typeIntoEditor(event.clipboardData?.getData("text/plain"), element),
  compositionend: (event: CompositionEvent, element) => typeIntoEditor(event.data, element),
};

function hear(event: Event): void {
  const [element] = event.composedPath();
  if (!event.isTrusted || !(element instanceof Element)) return;
  HANDLERS[event.type]?.(event as never, element);
  if (event.type !== "pointerover") afterInput();
}

/** A button may pass its click on to a file input. The upload then stands for both. */
function noteChooser(event: Event): void {
  const [element] = event.composedPath();
  if (element instanceof HTMLInputElement && element.files) chooser = element;
}

/** An input that is not in the page is reached through the button that opened its chooser. */
function followChooser(input: HTMLInputElement): void {
  const scene = latestScene;
  if (input.isConnected || input.ownerDocument !== document || !scene?.subject) return;
  const tellUpload = ({ isTrusted }: Event): void => {
    uploaded = [...(input.files ?? [])];
    if (isTrusted) tell({ did: "upload", count: uploaded.length }, scene, scene === latestScene);
  };
  input.addEventListener("input", tellUpload, { once: true });
}

function noteTraversal(event: Event): void {
  const { navigationType, userInitiated } = event as Event & { navigationType: string; userInitiated: boolean };
  if (event.isTrusted && navigationType === "traverse" && !userInitiated) report({ report: "traversed" });
}

/** The engine calls it again for each document: see `guard.ts`. */
function listen(): void {
  for (const type of Object.keys(HANDLERS)) addEventListener(type, hear, true);
  removeEventListener("click", noteChooser, true);
  addEventListener("click", noteChooser, true);
  (globalThis as { navigation?: EventTarget }).navigation?.addEventListener("navigate", noteTraversal);
  watchReveals();
}

function pick(node: Node): void {
  const element = node instanceof Element ? node : node.parentElement;
  if (element?.ownerDocument === document) tell(claimAbout(element, isPassword), sceneOf(element));
}

if (!Object.hasOwn(globalThis, "hand")) {
  listen();
  const texts = (): string => JSON.stringify(shownTexts().map((it) => ({ ...it, text: it.text.toWellFormed() })));
  Object.assign(globalThis, { hand: { listen, pick, followChooser, texts, file: (index: number) => uploaded[index] } });
}
