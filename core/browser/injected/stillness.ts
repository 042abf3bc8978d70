import { frame, isScriptBusy, tasks, wholeFrame } from "./activity.js";
import { promptFrame } from "./demand.js";
import { holds, selfAndAncestors } from "./dom.js";

/** An element that was watched across the latest frame. */
export interface Sample {
  element: Element;
  hasKeptBox: boolean;
  /** Where the tasks behind that frame left it. */
  box: string;
}

function boxOf(element: Element): string {
  const { x, y, width, height } = element.getBoundingClientRect();
  return [x, y, width, height].join();
}

/** A task may shift the element once, as a router does when it redraws a list above. That is no motion. */
export async function watchAcrossFrame(element: Element): Promise<Sample> {
  const before = boxOf(element);
  let during = before;
  await promptFrame(() => {
    during = boxOf(element);
  });
  const box = boxOf(element);
  if (box !== during) await tasks();
  return { element, hasKeptBox: during === before && box === boxOf(element), box };
}

const MOVES_NOTHING = /color$|shadow$|^(background|outline|textDecoration|opacity|fill|stroke|filter|visibility)/i;
const KEYFRAME_FIELDS = ["offset", "computedOffset", "easing", "composite"];

function layoutAnimations(element: Element): Animation[] {
  const roots = new Set([...selfAndAncestors(element)].map((holder) => holder.getRootNode() as Document | ShadowRoot));
  const moves = (property: string) => !KEYFRAME_FIELDS.includes(property) && !MOVES_NOTHING.test(property);
  return [...roots]
    .flatMap((root) => root.getAnimations())
    .filter(({ playState }) => playState === "running")
    .filter(({ effect }) => (effect as KeyframeEffect).getKeyframes().flatMap(Object.keys).some(moves));
}

/**
 * An element is still if it keeps its box across a frame. An animation often does not move in its
 * first frame, so a page with one running, or with scripts in hand, is watched for a second.
 */
export async function isStill(element: Element, earlier?: Sample): Promise<boolean> {
  const sample = earlier?.element === element ? earlier : await watchAcrossFrame(element);
  const box = boxOf(element);
  if (sample.hasKeptBox && sample.box === box && !isScriptBusy() && !layoutAnimations(element).length) return true;
  await wholeFrame(element);
  const carriers = layoutAnimations(element).filter(({ effect }) =>
    holds((effect as KeyframeEffect).target as Element, element),
  );
  if (carriers.some(({ pending }) => pending)) return false;
  if (boxOf(element) !== box) return staysInPlace(element, carriers);
  // Between frames the animation clock runs ahead to the next one, so two looks may fall on one instant.
  if (carriers.length) await frame();
  return boxOf(element) === box || staysInPlace(element, carriers);
}

/** The part of the screen that an element has held all the time since `since`. */
let kept: { element: Element; since: number; seen: number; area: DOMRect } | undefined;
/** After a gap this long, the element may have been anywhere. */
const LONGEST_GAP_MS = 500;

/** A pulse or a bob never ends. It is no obstacle if the element's middle stays on a spot that it never leaves. */
function staysInPlace(element: Element, carriers: Animation[]): boolean {
  const timings = carriers.map(({ effect }) => (effect as KeyframeEffect).getComputedTiming());
  if (!timings.length || timings.some(({ iterations }) => iterations !== Number.POSITIVE_INFINITY)) return false;
  const [box, now] = [element.getBoundingClientRect(), performance.now()];
  const before = kept?.element === element && now - kept.seen < LONGEST_GAP_MS ? kept : undefined;
  const old = before?.area ?? box;
  const [left, top] = [Math.max(box.left, old.left), Math.max(box.top, old.top)];
  const area = new DOMRect(left, top, Math.min(box.right, old.right) - left, Math.min(box.bottom, old.bottom) - top);
  const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
  if (!before || area.width < 1 || area.height < 1) {
    kept = { element, since: now, seen: now, area: box };
    return false;
  }
  kept = { ...before, seen: now, area };
  const isPulse = box.width !== old.width && Math.hypot(old.x + old.width / 2 - x, old.y + old.height / 2 - y) < 0.01;
  const hasSeenRound = timings.every(({ duration }) => now - before.since >= Number(duration));
  return isPulse || (hasSeenRound && x > area.left && x < area.right && y > area.top && y < area.bottom);
}
