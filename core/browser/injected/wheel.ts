// Where to turn the wheel, and when the page has caught up with it.
import { frame } from "./activity.js";
import { elementAt, holds, isFrame, selfAndAncestors } from "./dom.js";
import type { Look } from "./generated.js";
import { blocked, ifHidden } from "./refusal.js";

/** Shares of the element's width and height. */
const SPOTS = [0.5, 0.25, 0.75, 0.03, 0.97];
/** A virtual list draws its new rows a little after the scroll. */
const REDRAW_PATIENCE_MS = 200;
const LONGEST_GLIDE_MS = 1000;

let watch: { offsets: () => string; before: string; observer: MutationObserver; changes: number } | undefined;

function scrollerOf(element: Element, isSideways: boolean): Element | undefined {
  const overflows = (it: Element) => (isSideways ? it.scrollWidth > it.clientWidth : it.scrollHeight > it.clientHeight);
  const scrolls = (it: Element) =>
    it === document.scrollingElement ||
    /auto|scroll/.test(getComputedStyle(it)[isSideways ? "overflowX" : "overflowY"]);
  return [...selfAndAncestors(element)].find((it) => overflows(it) && scrolls(it));
}

function viewOf(element: Element, isPage: boolean): DOMRect {
  const box = isPage ? new DOMRect(0, 0, innerWidth, innerHeight) : element.getBoundingClientRect();
  const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
  return new DOMRect(left, top, Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top);
}

function spotsIn(element: Element, view: DOMRect): { x: number; y: number; hit: Element }[] {
  const points = SPOTS.flatMap((y) => SPOTS.map((x) => ({ x: view.x + view.width * x, y: view.y + view.height * y })));
  return points.flatMap((point) => {
    const hit = elementAt(point);
    return hit && holds(element, hit) ? [{ ...point, hit }] : [];
  });
}

export function aimWheel(target: Element, isSideways: boolean): Look {
  const isPage = target === document.body || target === document.documentElement;
  const element = isPage ? document.documentElement : target;
  const hidden = isPage ? undefined : ifHidden(element);
  if (hidden) return hidden;
  if (!spotsIn(element, viewOf(element, isPage)).length)
    element.scrollIntoView({ block: "nearest", behavior: "instant" });
  const view = viewOf(element, isPage);
  const spots = spotsIn(element, view);
  // A list or a frame inside the element would take the wheel for itself.
  const own = isPage ? document.scrollingElement : element;
  const spot = spots.find(({ hit }) => !isFrame(hit) && scrollerOf(hit, isSideways) === own) ?? spots[0];
  if (!spot) return blocked(element, "is covered, or outside the viewport");

  const scroller = scrollerOf(spot.hit, isSideways) ?? element;
  const offsets = () => `${scroller.scrollLeft} ${scroller.scrollTop}`;
  watch?.observer.disconnect();
  const started = { offsets, before: offsets(), changes: 0, observer: new MutationObserver(() => started.changes++) };
  for (const root of [scroller, scroller.shadowRoot ?? []].flat())
    started.observer.observe(root, { subtree: true, childList: true, characterData: true });
  watch = started;
  const extent = isSideways ? Math.min(view.width, scroller.clientWidth) : Math.min(view.height, scroller.clientHeight);
  return { outcome: "aimed", point: { x: spot.x, y: spot.y }, extent };
}

/** Resolves once the scrolling has stopped, and what it uncovered has had time to be drawn. */
export async function followWheel(awaitsRedraw: boolean): Promise<Look> {
  const [current, start] = [watch, performance.now()];
  if (!current) return { outcome: "replaced" };
  const state = () => `${current.offsets()} ${current.changes}`;
  for (let last = ""; performance.now() - start < LONGEST_GLIDE_MS; ) {
    await frame();
    const hasAnswered = current.changes > 0 || (!awaitsRedraw && current.offsets() !== current.before);
    const isLate = performance.now() - start > REDRAW_PATIENCE_MS;
    if (state() === last && (hasAnswered || isLate)) break;
    last = state();
  }
  current.observer.disconnect();
  return { outcome: "scrolled", has_moved: current.changes > 0 || current.offsets() !== current.before };
}
