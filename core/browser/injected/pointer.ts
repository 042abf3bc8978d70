import { describe, elementAt, holds } from "./dom.js";
import { controlOf } from "./forms.js";
import type { Gesture, Look, Point } from "./generated.js";
import { raise } from "./guard.js";
import { blocked, ifDisabled, ifHidden } from "./refusal.js";
import { isStill, type Sample } from "./stillness.js";

const CLICKABLE = "button, a, [role=button], [role=link]";

/** Each try scrolls to another spot, to come out from under sticky headers and footers. */
const ALIGNMENTS: ScrollLogicalPosition[] = ["center", "end", "start"];

function boxesOf(element: Element): DOMRect[] {
  if (getComputedStyle(element).display !== "contents") return [...element.getClientRects()];
  const contents = document.createRange();
  contents.selectNodeContents(element);
  return [...contents.getClientRects()];
}

function isOnScreen({ x, y }: Point): boolean {
  return x >= 0 && y >= 0 && x < innerWidth && y < innerHeight;
}

/** The middle of the first part of the element that is on screen. */
function aimAt(element: Element): Point | undefined {
  for (const box of boxesOf(element)) {
    const [left, right] = [Math.max(box.left, 0), Math.min(box.right, innerWidth)];
    const [top, bottom] = [Math.max(box.top, 0), Math.min(box.bottom, innerHeight)];
    if (right > left && (right - left) * (bottom - top) > 0.99) return { x: (left + right) / 2, y: (top + bottom) / 2 };
  }
  return undefined;
}

function scrollTo(element: Element, attempt: number): void {
  const block = ALIGNMENTS[attempt % ALIGNMENTS.length];
  const boxed = element.getClientRects().length ? element : (element.firstElementChild ?? element.parentElement);
  boxed?.scrollIntoView({ block, inline: attempt ? block : "nearest", behavior: "instant" });
}

function ifCovered(element: Element, receiver: Element, point: Point | undefined): Look | undefined {
  if (!point || !isOnScreen(point)) return blocked(element, "is outside the viewport");
  const top = elementAt(point);
  if (holds(receiver, top)) return undefined;
  if (getComputedStyle(element).pointerEvents === "none") return blocked(element, "takes no pointer events");
  return blocked(element, `is covered by ${describe(top ?? document.documentElement)}`);
}

/** Makes sure that the pointer would reach the element, and guards the input that follows. */
export async function approach(element: Element, gesture: Gesture, attempt: number, earlier?: Sample): Promise<Look> {
  const receiver = element.closest(CLICKABLE) ?? element;
  const ifUnusable = () => ifHidden(element) ?? (gesture === "click" ? ifDisabled(controlOf(element)) : undefined);
  const unusable = ifUnusable();
  if (unusable) return unusable;
  // A frame cannot see whether its parents have scrolled it out of sight.
  const mayBeClipped = attempt > 0 && window !== top;
  const bringIntoReach = () => {
    if (mayBeClipped || ifCovered(element, receiver, aimAt(element))) scrollTo(element, attempt);
  };
  // Scrolling last saves a frame, and the guard catches what the scroll sets going. A retry waits that out.
  const scrollsFirst = attempt > 0 || window !== top;
  if (scrollsFirst) bringIntoReach();
  if (!(await isStill(element, earlier))) return { outcome: "moving", element: describe(element) };
  if (!scrollsFirst) bringIntoReach();
  const point = aimAt(element);
  const refusal = ifUnusable() ?? ifCovered(element, receiver, point);
  if (refusal) return refusal;
  raise(gesture, receiver);
  return { outcome: "ready", point };
}

/** Frames that are off screen get no animation frames, and lazy ones do not load. */
export function reveal(frame: Element): void {
  if (!aimAt(frame)) scrollTo(frame, 0);
}

/** Turns a point inside a frame into a point of this document, if the pointer would get through. */
export async function passThrough(frame: Element, inner: Point): Promise<Look> {
  if (!(await isStill(frame))) return { outcome: "moving", element: describe(frame) };
  const box = frame.getBoundingClientRect();
  const { offsetWidth, offsetHeight, clientLeft, clientTop } = frame as HTMLElement;
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  const point = {
    x: box.left + ((clientLeft + Number.parseFloat(paddingLeft) + inner.x) * box.width) / offsetWidth,
    y: box.top + ((clientTop + Number.parseFloat(paddingTop) + inner.y) * box.height) / offsetHeight,
  };
  return ifHidden(frame) ?? ifCovered(frame, frame, point) ?? { outcome: "ready", point };
}
