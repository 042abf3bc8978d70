// Runs in an isolated world of every document, and answers the engine's calls.
import { endInput, frameCount, inputTimers, tasks, wantsFrame, watchChanges } from "./activity.js";
import { withAriaCache } from "./aria.js";
import { promptFrame, startIdleTime } from "./demand.js";
import { describe, isFrame, type Root } from "./dom.js";
import { confirmText, editorOf, guardEditor, paste, prepareEditor } from "./editors.js";
import {
  controlOf,
  focus,
  focusForKey,
  ifFocused,
  ifNoToggle,
  prepareFill,
  prepareUpload,
  select,
  setPicked,
  stateOf,
} from "./forms.js";
import type { Call, Intent, Look, Part, Survey } from "./generated.js";
import { listen, lower, raise } from "./guard.js";
import { inspect, shownMatches } from "./inspect.js";
import { locate } from "./locate.js";
import { outline } from "./outline.js";
import { notePasswords } from "./passwords.js";
import { comparePictures } from "./pixels.js";
import { aimDrop, approach, passThrough, reveal } from "./pointer.js";
import { countFrom, elementOf, unusedRef } from "./refs.js";
import { blocked, ifHidden } from "./refusal.js";
import { routeTo } from "./routes.js";
import { ROWS } from "./rows.js";
import { holdings, sights } from "./sight.js";
import { type Sample, watchAcrossFrame } from "./stillness.js";
import { landmarks, shownAmong } from "./surroundings.js";
import { survey } from "./survey.js";
import { aimWheel, followWheel } from "./wheel.js";

/** What the latest look found. Later calls of the same step refer to it. */
let held: Element[] = [];
let surveyed: { element: Element; around: string }[] = [];
let nextTarget: Sample | undefined;
let stateBeforeClick: boolean | string | undefined;
let stopWatching: (() => boolean) | undefined;

const READY: Look = { outcome: "ready" };
const REPLACED: Look = { outcome: "replaced" };

function prepare(element: Element, intent: Intent, earlier?: Sample): Look | Promise<Look> {
  if (["point", "toggle", "press"].includes(intent.to)) notePasswords(element.getRootNode() as Root);
  switch (intent.to) {
    case "find":
      return { outcome: "found", element: describe(element), visible: !ifHidden(element) };
    case "point":
      return approach({ element, ...intent }, intent.gesture, earlier);
    case "drop":
      return aimDrop({ element, ...intent }, intent.stage);
    case "toggle":
      stateBeforeClick = stateOf(element);
      return ifNoToggle(element, intent.checked) ?? approach({ element, position: null, ...intent }, "click", earlier);
    case "focus":
      return focus(element);
    case "press":
      return autofocus().then(() => focusForKey(element));
    case "fill": {
      stopWatching?.();
      stopWatching = watchChanges(element);
      const editor = editorOf(element);
      return editor ? prepareEditor(editor) : prepareFill(element);
    }
    case "select":
      return select(element, intent.choices);
    case "upload":
      held = [controlOf(element)];
      return prepareUpload(element, intent.count) ?? approach({ element, position: null, ...intent }, "click");
    case "inspect":
      return inspect(element, intent.attribute);
    case "count":
      return { outcome: "counted", count: held.length };
    case "wheel":
      return aimWheel(element, intent.is_sideways);
    case "outline": {
      const { nodes, frames } = outline(element);
      held = frames;
      return { outcome: "outline", nodes };
    }
  }
}

function isStillMatched(path: Part[], element: Element): boolean {
  const now = locate(path);
  return now.outcome === "element" && now.element === element;
}

async function look(path: Part[], intent: Intent): Promise<Look> {
  const earlier = nextTarget;
  nextTarget = undefined;
  const located = locate(path);
  const hasMatches =
    located.outcome === "element" || (located.outcome === "ambiguous" && located.part === path.length - 1);
  if (intent.to === "count" && hasMatches) {
    held = shownMatches(path);
    return prepare(document.documentElement, intent);
  }
  if (located.outcome !== "element" && located.outcome !== "frame") return located;
  const { element } = located;
  held = [element];
  if (located.outcome === "frame") {
    if (intent.to === "find" || intent.to === "outline" || intent.to === "inspect" || intent.to === "count")
      return { outcome: "frame", used: located.used, visible: !ifHidden(element) };
    if (intent.to !== "drop" || intent.stage !== "survey") reveal(element);
    return (intent.to !== "upload" && ifHidden(element)) || { outcome: "frame", used: located.used, visible: true };
  }
  if (intent.to === "wheel" && isFrame(element)) {
    reveal(element);
    return ifHidden(element) ?? { outcome: "frame", used: path.length, visible: true };
  }
  const framesBefore = frameCount();
  const result = await prepare(element, intent, earlier);
  return frameCount() === framesBefore || isStillMatched(path, element) ? result : REPLACED;
}

/** Frames and scopes that are missing are left to an ordinary look, which explains them. */
function surveyFor(request: Survey): Look {
  const located = locate(request.path);
  const isLast = "part" in located && located.part === request.path.length - 1;
  if (located.outcome !== "element" && !isLast) return READY;
  const { look, elements } = survey(request);
  surveyed = elements.map((element) => ({ element, around: textAround(element) }));
  return look;
}

async function adopt(index: number, intent: Intent): Promise<Look> {
  const [{ element, around } = {}, earlier] = [surveyed[index], nextTarget];
  nextTarget = undefined;
  const isStillRight = (it: Element) => it.isConnected && textAround(it) === around;
  if (!element || !isStillRight(element)) return REPLACED;
  held = [element];
  const framesBefore = frameCount();
  const result = await prepare(element, intent, earlier);
  return frameCount() === framesBefore || isStillRight(element) ? result : REPLACED;
}

/** A list may reuse its elements for other records. A clock that ticks there makes no other record. */
function textAround(element: Element): string {
  const text = `${element.getAttribute("aria-label")} ${(element.closest(ROWS) ?? element).textContent}`;
  return text.slice(0, 500).replace(/\d+:\d+(:\d+)?|\d+ ?(s|ms|seconds?)\b/g, "");
}

/** Lets the page finish with an input. Noting where the next step's element is saves that step a frame. */
async function settle(alwaysFrame: boolean, next: Part[] | null): Promise<Look> {
  lower();
  const needsFrame = alwaysFrame || next;
  if (!needsFrame) await tasks();
  const hasChanged = stopWatching?.();
  stopWatching = undefined;
  if (needsFrame || hasChanged || wantsFrame()) {
    const located = next && locate(next);
    if (located?.outcome === "element") nextTarget = await watchAcrossFrame(located.element);
    else await promptFrame();
  }
  endInput();
  return closed ? { outcome: "closing" } : READY;
}

/** `autofocus` takes effect in a document's first frame, if nothing has the focus by then. */
async function autofocus(): Promise<void> {
  if (!frameCount() && document.querySelector("[autofocus]")) await promptFrame();
}

function confirmToggle(path: Part[], checked: boolean): Look {
  const isToggled = (box: Element | undefined) => !!box && ifNoToggle(box, checked)?.outcome === "done";
  // A framework may draw the box anew, or take it off a filtered list.
  const located = held[0]?.isConnected ? undefined : locate(path);
  const box = located?.outcome === "element" && !isToggled(held[0]) ? located.element : held[0];
  if (!box || isToggled(box)) return { outcome: "done" };
  const states = [stateBeforeClick, stateOf(box)];
  if (states[0] !== states[1] && states.includes("mixed")) return { outcome: "half_toggled" };
  return blocked(box, `was clicked but did not become ${checked ? "checked" : "unchecked"}`);
}

function answer(call: Call): Look | Promise<Look> {
  const element = held[0]?.isConnected ? held[0] : undefined;
  switch (call.call) {
    case "look":
      return look(call.path, call.intent);
    case "survey":
      return surveyFor(call);
    case "adopt":
      return adopt(call.index, call.intent);
    case "route": {
      const { element } = surveyed[call.index] ?? {};
      return element ? { outcome: "route", locator: withAriaCache(() => routeTo(element, call.scope)) } : REPLACED;
    }
    case "sights": {
      countFrom(call.first_ref);
      const { nodes, frames } = sights();
      held = frames;
      return { outcome: "sights", nodes, unused_ref: unusedRef() };
    }
    case "route_to_ref": {
      const named = elementOf(call.ref);
      held = named ? [named] : [];
      if (!named) return REPLACED;
      return { outcome: "route", locator: withAriaCache(() => routeTo(named, [], call.ignores_text)) };
    }
    case "holdings":
      return { outcome: "holdings", ...holdings() };
    case "landmarks":
      return { outcome: "texts", texts: withAriaCache(() => (call.among ? shownAmong(call.among) : landmarks())) };
    case "title":
      return { outcome: "texts", texts: [document.title] };
    case "compare":
      return comparePictures(call.expected, call.found, call.illustrates);
    case "follow_wheel":
      return followWheel(call.awaits_redraw);
    case "timers":
      return tasks().then(() => ({ outcome: "timers", ...inputTimers() }));
    case "pass_through":
      return element ? passThrough(element, call.point) : REPLACED;
    case "set_picked":
      return element ? setPicked(element, call.value) : REPLACED;
    case "paste":
      return paste(call.text);
    case "guard_editor":
      return guardEditor();
    case "confirm_text":
      return confirmText(call.text);
    case "confirm_toggle":
      return confirmToggle(call.path, call.checked);
    case "shield":
      raise(call.gesture);
      return READY;
    case "lower":
      lower();
      return READY;
    case "focused":
      lower();
      return autofocus().then(() => ifFocused() ?? READY);
    case "settle":
      return settle(call.always_frame, call.next);
  }
}

/** The engine refuses half of a surrogate pair. Mending each string is slow, so it is done only where one shows. */
function toJson(look: Look): string {
  const json = JSON.stringify(look);
  if (!json.includes("\\ud")) return json;
  return JSON.stringify(look, (_, value) => (typeof value === "string" ? value.toWellFormed() : value));
}

listen();
startIdleTime();
Object.assign(globalThis, {
  answer: async (json: string) => toJson(await answer(JSON.parse(json))),
  heldElement: (index: number) => held[index],
});
