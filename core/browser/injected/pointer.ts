import { describe, elementAt, holds, selfAndAncestors } from "./dom.js";
import { CONTROLS, chooseOption, controlOf } from "./forms.js";
import type { DropStage, Gesture, Look, Point } from "./generated.js";
import { isOnScreen, middleOf, pointAt, pointOutside, pointsOn, scrollTo, scrollToPosition } from "./geometry.js";
import { lower, raise } from "./guard.js";
import { blocked, ifDisabled, ifHidden } from "./refusal.js";
import { isStill, type Sample } from "./stillness.js";

const CLICKABLE = "button, a, [role=button], [role=link]";
const INTERACTIVE = `${CONTROLS}, summary, iframe, [onclick], [role=tab], [role^=menuitem], [role=option]`;
/** A box no larger than this is there for screen readers only. */
const TOKEN_SIDE = 2;

/** What a step points at. */
interface Mark {
  element: Element;
  position: Point | null;
  attempt: number;
}

/** A point, and the element whose events show that input arrived there. */
interface Aim {
  point: Point;
  receiver: Element;
}

function isToken(element: Element): boolean {
  const { width, height, right } = element.getBoundingClientRect();
  return Math.min(width, height) <= TOKEN_SIDE || right + scrollX < 0;
}

/** A styled checkbox or radio button is drawn by its label, and is clicked there. */
function standInsFor({ element, position }: Mark): Element[] {
  const isBox = !position && element.matches("input[type=checkbox], input[type=radio]");
  return [...((isBox && (element as HTMLInputElement).labels) || [])];
}

function surfacesOf(mark: Mark): Element[] {
  const { element } = mark;
  const labels = standInsFor(mark).filter((label) => !ifHidden(label));
  if (ifHidden(element)) return labels;
  return labels.length && isToken(element) ? [...labels, element] : [element, ...labels];
}

/** The small group that takes the pointer for a caption that lets it through. A control that does so is switched off. */
function groupBehind(caption: Element): Element | undefined {
  for (const holder of selfAndAncestors(caption)) {
    const { pointerEvents, cursor } = getComputedStyle(holder);
    if (pointerEvents === "none") {
      if (holder.matches(INTERACTIVE)) return undefined;
      continue;
    }
    const { width, height } = holder.getBoundingClientRect();
    const isGroup = holder.matches(`g, label, ${INTERACTIVE}`) || cursor === "pointer";
    return isGroup && width * height < (innerWidth * innerHeight) / 4 ? holder : undefined;
  }
  return undefined;
}

function receiverOf(surface: Element): Element {
  const own = surface.closest(CLICKABLE) ?? surface;
  return (getComputedStyle(own).pointerEvents === "none" && groupBehind(own)) || own;
}

/** Whether the pointer would reach `receiver`, and no control that stands inside it. */
function isClear(receiver: Element, point: Point): boolean {
  const top = elementAt(point);
  const path = top ? [...selfAndAncestors(top)] : [];
  const inner = path.slice(0, path.indexOf(receiver));
  const control = (receiver as HTMLLabelElement).control;
  return path.includes(receiver) && !inner.some((it) => it !== control && it.matches(INTERACTIVE));
}

function usualPoint({ element, position }: Mark): Point | undefined {
  return position ? pointAt(element, position) : middleOf(element);
}

function aimAt(surface: Element, mark: Mark): Aim | undefined {
  const receiver = receiverOf(surface);
  const points = () => [...pointsOn(surface)];
  const firstClear = (among: Point[]) => among.find((point) => isClear(receiver, point));
  const withReceiver = (point: Point | undefined) => point && { point, receiver };
  if (surface !== mark.element) return withReceiver(firstClear(points()));

  const point = usualPoint(mark);
  if (!point) return undefined;
  const isStandIn = receiver !== surface && !receiver.matches(CLICKABLE);
  const isReached = isStandIn ? isClear(receiver, point) : holds(receiver, elementAt(point));
  // A scroll may yet uncover the middle, so other points wait for a later try.
  if (mark.position || !mark.attempt) return withReceiver(isReached ? point : undefined);
  // A frame cannot see what covers it, so after each round of scrolls it starts from another point.
  const skipped = window === top ? 0 : Math.floor(mark.attempt / 3) % 5;
  return withReceiver(isReached && !skipped ? point : firstClear(points().slice(skipped)));
}

function findAim(mark: Mark): Aim | undefined {
  for (const surface of surfacesOf(mark)) {
    const aim = aimAt(surface, mark);
    if (aim) return aim;
  }
  // An empty label has no box, but may draw over its control.
  for (const receiver of standInsFor(mark)) {
    const point = middleOf(mark.element);
    if (point && isClear(receiver, point)) return { point, receiver };
  }
  return undefined;
}

function bringIntoReach(mark: Mark): void {
  // A frame cannot see whether its parents have scrolled it out of sight.
  let mayBeClipped = mark.attempt > 0 && window !== top;
  for (const surface of surfacesOf(mark)) {
    if (!mayBeClipped && findAim(mark)) return;
    if (mark.position) scrollToPosition(surface, mark.position);
    else scrollTo(surface, mark.attempt);
    mayBeClipped = false;
  }
}

function whyUnreached(element: Element, point: Point | undefined): Look {
  if (!point || !isOnScreen(point)) return blocked(element, "is outside the viewport");
  if (getComputedStyle(element).pointerEvents === "none") return blocked(element, "takes no pointer events");
  return blocked(element, `is covered by ${describe(elementAt(point) ?? document.documentElement)}`);
}

function ifNowhere(mark: Mark): Look | undefined {
  const { element, position } = mark;
  if (!surfacesOf(mark).length) return ifHidden(element);
  if (!position) return undefined;
  const { width, height } = element.getBoundingClientRect();
  if (position.x >= 0 && position.y >= 0 && position.x <= width && position.y <= height) return undefined;
  return blocked(element, `is ${Math.round(width)} by ${Math.round(height)} pixels, so the position lies outside it`);
}

function refusalFor(mark: Mark): Look {
  const [surface = mark.element] = surfacesOf(mark);
  return whyUnreached(surface, usualPoint({ ...mark, element: surface }));
}

/** Makes sure that the pointer would reach the element, and guards the input that follows. */
export async function approach(mark: Mark, gesture: Gesture, earlier?: Sample): Promise<Look> {
  const { element, attempt } = mark;
  const list = gesture === "click" && element.localName === "option" && element.closest("select");
  if (list && !element.getClientRects().length) {
    const look = await approach({ element: list, position: null, attempt }, gesture);
    lower();
    return look.outcome === "ready" ? chooseOption(list, element as HTMLOptionElement) : look;
  }
  // A press would scroll the rest of the list into view, and put another option under a second click.
  if (list) list.scrollIntoView({ block: "nearest", behavior: "instant" });
  const ifUnusable = () => ifNowhere(mark) ?? (gesture === "hover" ? undefined : ifDisabled(controlOf(element)));
  const unusable = ifUnusable();
  if (unusable) return unusable;
  // Scrolling last saves a frame, and the guard catches what the scroll sets going. A retry waits that out.
  const scrollsFirst = attempt > 0 || window !== top;
  if (scrollsFirst) bringIntoReach(mark);
  const [drawn = element] = surfacesOf(mark);
  if (!(await isStill(drawn, earlier))) return { outcome: "moving", element: describe(element) };
  let aim = findAim(mark);
  if (!aim && !scrollsFirst) {
    bringIntoReach(mark);
    aim = findAim(mark);
  }
  const refusal = ifUnusable();
  if (refusal || !aim) return refusal ?? refusalFor(mark);
  raise(gesture, aim.receiver);
  return { outcome: "ready", point: aim.point };
}

/** Finds where a drag is to end. */
export async function aimDrop(mark: Mark, stage: DropStage): Promise<Look> {
  const refusal = ifNowhere(mark);
  if (refusal) return refusal;
  if (stage === "reach") bringIntoReach(mark);
  if (stage !== "survey" && !(await isStill(mark.element)))
    return { outcome: "moving", element: describe(mark.element) };
  const point = stage === "follow" ? usualPoint(mark) : findAim(mark)?.point;
  return point && isOnScreen(point) ? { outcome: "ready", point } : refusalFor(mark);
}

/** Frames that are off screen get no animation frames, and lazy ones do not load. */
export function reveal(frame: Element): void {
  if (!middleOf(frame)) scrollTo(frame, 0);
}

/** Turns a point inside a frame into a point of this document, if the pointer would get through. */
export async function passThrough(frame: Element, inner: Point): Promise<Look> {
  if (!(await isStill(frame))) return { outcome: "moving", element: describe(frame) };
  const point = pointOutside(frame, inner);
  return ifHidden(frame) ?? (holds(frame, elementAt(point)) ? { outcome: "ready", point } : whyUnreached(frame, point));
}
