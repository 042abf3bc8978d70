import { frame, isScriptBusy, wholeFrame } from "./activity.js";
import { holds, selfAndAncestors } from "./dom.js";

/** Where an element was just before the latest frame. */
export interface Sample {
  element: Element;
  box: string;
}

export function sample(element: Element): Sample {
  const { x, y, width, height } = element.getBoundingClientRect();
  return { element, box: [x, y, width, height].join() };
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
  const { box } = sample(element);
  const hasKeptBox = () => sample(element).box === box;
  const isCalm = () => !isScriptBusy() && !layoutAnimations(element).length;
  if (earlier?.element === element) {
    if (earlier.box === box && isCalm()) return true;
  } else {
    await frame();
    if (!hasKeptBox()) return false;
    if (isCalm()) return true;
  }
  await wholeFrame(element);
  const isAboutToMove = ({ pending, effect }: Animation) =>
    pending && holds((effect as KeyframeEffect).target as Element, element);
  return hasKeptBox() && !layoutAnimations(element).some(isAboutToMove);
}
