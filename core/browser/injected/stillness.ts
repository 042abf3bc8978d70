import { frame, isScriptBusy, tasks, wholeFrame } from "./activity.js";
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
  await frame(() => {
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
  if (boxOf(element) !== box || carriers.some(({ pending }) => pending)) return false;
  // Between frames the animation clock runs ahead to the next one, so two looks may fall on one instant.
  if (carriers.length) await frame();
  return boxOf(element) === box;
}
