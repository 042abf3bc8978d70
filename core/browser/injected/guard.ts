// Watches where real input arrives. Input that misses its element is stopped before the page sees it.
import { describe, editContextOf } from "./dom.js";
import type { Gesture, Landing } from "./generated.js";

/** A DevTools binding. It reports at once, because the input may be the last thing this document does. */
declare function reportLanding(json: string): void;

const BUTTON_EVENTS = [
  "pointerdown",
  "mousedown",
  "pointerup",
  "mouseup",
  "click",
  "auxclick",
  "dblclick",
  "contextmenu",
];
const EVENTS: Record<Gesture, string[]> = {
  hover: ["pointermove", "mousemove"],
  click: BUTTON_EVENTS,
  drag: BUTTON_EVENTS,
  release: ["click"],
  keys: ["keydown", "keypress", "beforeinput", "textInput", "input", "keyup"],
};

let watch: { gesture: Gesture; target: Element | undefined; hasHit?: boolean } | undefined;

function inspect(event: Event): void {
  if (!watch || !event.isTrusted || !EVENTS[watch.gesture].includes(event.type)) return;
  // The first event decides: a control may rightly open a cover over itself once pressed.
  if (watch.hasHit === undefined) {
    const path = event.composedPath();
    watch.hasHit = !!watch.target && path.includes(watch.target);
    const on = describe(path.find((node) => node instanceof Element) ?? document.documentElement);
    const landing: Landing = watch.hasHit ? { landed: "on_target" } : { landed: "elsewhere", on: on.toWellFormed() };
    reportLanding(JSON.stringify(landing));
  }
  if (watch.hasHit) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** Text for an `EditContext` raises no event in the document. */
function noteTextUpdate(event: Event): void {
  if (!watch?.target || watch.hasHit !== undefined || event.target !== editContextOf(watch.target)) return;
  watch.hasHit = true;
  reportLanding(JSON.stringify({ landed: "on_target" } satisfies Landing));
}

/** Called before the page's scripts run, to come before their listeners, and again as `document.open` drops them. */
export function listen(): void {
  for (const type of Object.values(EVENTS).flat()) addEventListener(type, inspect, true);
}

/** With no target, all of the gesture is stopped: it is meant for another frame. */
export function raise(gesture: Gesture, target?: Element): void {
  listen();
  // A popup keeps its first window, listeners and all, but its document skips the capture phase until one is added.
  addEventListener("click", lower, true);
  removeEventListener("click", lower, true);
  if (target) editContextOf(target)?.addEventListener("textupdate", noteTextUpdate);
  watch = { gesture, target };
}

export function lower(): void {
  watch = undefined;
}
