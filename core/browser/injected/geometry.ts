// Where on the screen an element can be pointed at, and how to bring that into view.
import { selfAndAncestors } from "./dom.js";
import type { Point } from "./generated.js";

/** Each try scrolls to another spot, to come out from under sticky headers and footers. */
const ALIGNMENTS: ScrollLogicalPosition[] = ["center", "end", "start"];
/** Shares of a box's width and height, the middle first. */
const SHARES = [0.5, 0.2, 0.8, 0.05, 0.95];

function boxesOf(element: Element): DOMRect[] {
  if (getComputedStyle(element).display !== "contents") return [...element.getClientRects()];
  const contents = document.createRange();
  contents.selectNodeContents(element);
  return [...contents.getClientRects()];
}

export function isOnScreen({ x, y }: Point): boolean {
  return x >= 0 && y >= 0 && x < innerWidth && y < innerHeight;
}

/** Points spread over what is on screen of the element, from the middle of its first part. */
export function* pointsOn(element: Element): Generator<Point, undefined> {
  for (const box of boxesOf(element)) {
    const [left, right] = [Math.max(box.left, 0), Math.min(box.right, innerWidth)];
    const [top, bottom] = [Math.max(box.top, 0), Math.min(box.bottom, innerHeight)];
    if (right <= left || (right - left) * (bottom - top) <= 0.99) continue;
    for (const down of SHARES)
      for (const across of SHARES) yield { x: left + (right - left) * across, y: top + (bottom - top) * down };
  }
}

export function middleOf(element: Element): Point | undefined {
  return pointsOn(element).next().value;
}

/** A position counts from inside the border, as an event's `offsetX` does. */
export function pointAt(element: Element, position: Point): Point {
  const { left, top } = element.getBoundingClientRect();
  return { x: left + element.clientLeft + position.x, y: top + element.clientTop + position.y };
}

export function scrollTo(element: Element, attempt: number): void {
  const block = ALIGNMENTS[attempt % ALIGNMENTS.length];
  const boxed = element.getClientRects().length ? element : (element.firstElementChild ?? element.parentElement);
  boxed?.scrollIntoView({ block, inline: attempt ? block : "nearest", behavior: "instant" });
}

/** For an element that may be larger than what shows it, such as a canvas. */
export function scrollToPosition(element: Element, position: Point): void {
  const centre = (scroller: Element | Window, view: DOMRect) => {
    const { x, y } = pointAt(element, position);
    scroller.scrollBy({ left: x - view.x - view.width / 2, top: y - view.y - view.height / 2, behavior: "instant" });
  };
  for (const holder of [...selfAndAncestors(element)].slice(1))
    if (holder !== document.scrollingElement) centre(holder, holder.getBoundingClientRect());
  centre(window, new DOMRect(0, 0, innerWidth, innerHeight));
}

/** Where a point of the screen lies in an element's own plane, however that is turned. */
function offsetIn(element: Element, { x, y }: Point): Point {
  const probe = new PointerEvent("runner-kit-probe", { clientX: x, clientY: y });
  let offset: Point | undefined;
  const read = () => (offset ??= { x: probe.offsetX, y: probe.offsetY });
  // An event forgets a target in a shadow tree once it has been dispatched.
  element.addEventListener(probe.type, read, { once: true });
  element.dispatchEvent(probe);
  return read();
}

function isTransformed(element: Element): boolean {
  const { transform, rotate, scale } = getComputedStyle(element);
  return [transform, rotate, scale].some((value) => value !== "none");
}

/** Turns a point inside a frame into a point of this document. */
export function pointOutside(frame: Element, inner: Point): Point {
  const box = frame.getBoundingClientRect();
  const { offsetWidth, offsetHeight, clientLeft, clientTop } = frame as HTMLElement;
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  const wanted = { x: Number.parseFloat(paddingLeft) + inner.x, y: Number.parseFloat(paddingTop) + inner.y };
  let x = box.left + ((clientLeft + wanted.x) * box.width) / offsetWidth;
  let y = box.top + ((clientTop + wanted.y) * box.height) / offsetHeight;
  if (![...selfAndAncestors(frame)].some(isTransformed)) return { x, y };
  // Chrome maps only from the screen inwards, so Newton's method finds the way back.
  const STEP = 16;
  for (let round = 0; round < 8; round++) {
    const at = offsetIn(frame, { x, y });
    const [right, down] = [offsetIn(frame, { x: x + STEP, y }), offsetIn(frame, { x, y: y + STEP })];
    const [missX, missY] = [wanted.x - at.x, wanted.y - at.y];
    const [a, b, c, d] = [right.x - at.x, down.x - at.x, right.y - at.y, down.y - at.y];
    const determinant = a * d - b * c;
    if (Math.hypot(missX, missY) < 1 || !determinant) break;
    x += (STEP * (d * missX - b * missY)) / determinant;
    y += (STEP * (a * missY - c * missX)) / determinant;
  }
  return { x, y };
}
