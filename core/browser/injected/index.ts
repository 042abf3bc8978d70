// Runs in an isolated world of every document, and answers the engine's calls.
import { frame, frameCount, tasks, wantsFrame, watchChanges } from "./activity.js";
import { nameOf, withAriaCache } from "./aria.js";
import { describe } from "./dom.js";
import {
  clearFiles,
  controlOf,
  focus,
  ifFocused,
  ifNoFileInput,
  ifNoToggle,
  prepareFill,
  select,
  setPicked,
} from "./forms.js";
import type { Call, Intent, Look, Part } from "./generated.js";
import { listen, lower, raise } from "./guard.js";
import { identify, survey } from "./identity.js";
import { locate } from "./locate.js";
import { outline } from "./outline.js";
import { approach, passThrough, reveal } from "./pointer.js";
import { blocked, ifHidden } from "./refusal.js";
import { type Sample, watchAcrossFrame } from "./stillness.js";
import { recordOf } from "./surroundings.js";

/** What the latest look found. Later calls of the same step refer to it. */
let held: Element[] = [];
let surveyed: { element: Element; around: string }[] = [];
let nextTarget: Sample | undefined;
let stopWatching: (() => boolean) | undefined;

const READY: Look = { outcome: "ready" };
const REPLACED: Look = { outcome: "replaced" };

function prepare(element: Element, path: Part[], intent: Intent, earlier?: Sample): Look | Promise<Look> {
  switch (intent.to) {
    case "find":
      return { outcome: "found", element: describe(element), visible: !ifHidden(element) };
    case "point":
      return approach(element, intent.gesture, intent.attempt, earlier);
    case "toggle":
      return ifNoToggle(element, intent.checked) ?? approach(element, "click", intent.attempt, earlier);
    case "focus":
      return focus(element);
    case "fill":
      stopWatching?.();
      stopWatching = watchChanges(element);
      return prepareFill(element);
    case "select":
      return select(element, intent.choices);
    case "upload":
      held = [controlOf(element)];
      return ifNoFileInput(element, intent.count) ?? (intent.count ? READY : clearFiles(element));
    case "identify":
      return identify(element, path.slice(0, -1), intent.is_acted_on);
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
  if (located.outcome !== "element" && located.outcome !== "frame") return located;
  const { element } = located;
  held = [element];
  if (located.outcome === "frame") {
    if (intent.to === "find" || intent.to === "outline" || intent.to === "identify")
      return { outcome: "frame", used: located.used, visible: !ifHidden(element) };
    reveal(element);
    return (intent.to !== "upload" && ifHidden(element)) || { outcome: "frame", used: located.used, visible: true };
  }
  const framesBefore = frameCount();
  const result = await prepare(element, path, intent, earlier);
  return frameCount() === framesBefore || isStillMatched(path, element) ? result : REPLACED;
}

/** The text is compared too, since a list may reuse its elements for other records. */
async function adopt(path: Part[], index: number, intent: Intent): Promise<Look> {
  const { element, around } = surveyed[index] ?? {};
  const isStillRight = (it: Element) =>
    it.isConnected && locate(path).outcome === "missing" && textAround(it) === around;
  if (!element || !isStillRight(element)) return REPLACED;
  held = [element];
  const framesBefore = frameCount();
  const result = await prepare(element, path, intent);
  return frameCount() === framesBefore || isStillRight(element) ? result : REPLACED;
}

function textAround(element: Element): string {
  return withAriaCache(() => `${recordOf(element)?.context} ${nameOf(element)}`);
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
    else await frame();
  }
  return closed ? { outcome: "closing" } : READY;
}

function confirmToggle(path: Part[], checked: boolean): Look {
  const isToggled = (box: Element | undefined) => !!box && ifNoToggle(box, checked)?.outcome === "done";
  // A framework may draw the box anew, or take it off a filtered list.
  const located = held[0]?.isConnected ? undefined : locate(path);
  const box = located?.outcome === "element" && !isToggled(held[0]) ? located.element : held[0];
  if (!box || isToggled(box)) return { outcome: "done" };
  return blocked(box, `was clicked but did not become ${checked ? "checked" : "unchecked"}`);
}

function answer(call: Call): Look | Promise<Look> {
  const element = held[0]?.isConnected ? held[0] : undefined;
  switch (call.call) {
    case "look":
      return look(call.path, call.intent);
    case "survey": {
      const { look, elements } = survey(call.scope, call.routes, call.is_acted_on);
      surveyed = elements.map((element) => ({ element, around: textAround(element) }));
      return look;
    }
    case "adopt":
      return adopt(call.path, call.index, call.intent);
    case "pass_through":
      return element ? passThrough(element, call.point) : REPLACED;
    case "set_picked":
      return element ? setPicked(element, call.value) : REPLACED;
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
      return ifFocused() ?? READY;
    case "settle":
      return settle(call.always_frame, call.next);
  }
}

listen();
Object.assign(globalThis, {
  answer: async (json: string) =>
    JSON.stringify(await answer(JSON.parse(json)), (_, value) =>
      typeof value === "string" ? value.toWellFormed() : value,
    ),
  heldElement: (index: number) => held[index],
});
