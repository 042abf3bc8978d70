// Notes which elements came into view because the pointer entered another, so that only such a hover is recorded.
import { descendants, holds, selfAndAncestors } from "./dom.js";
import { isLarge, pointedAt } from "./hand-subjects.js";

/** A menu may wait to see whether the pointer stays. */
const LONGEST_DELAY_MS = 700;
/** What changes this soon after a click or a key is that input's doing. */
const AFTER_INPUT_MS = 400;
const SAMPLE_DELAY_MS = 30;
const MOST_HOVERS = 4;

let shown = new Set<Element>();
let revealers = new WeakMap<Element, Element>();
let entered: { element: Element; at: number } | undefined;
let busyAt = 0;
let pending: { cause: Element | undefined } | undefined;

function sample(cause: Element | undefined): void {
  const before = shown;
  shown = new Set(descendants(document).filter((it) => it.checkVisibility({ visibilityProperty: true })));
  pending = undefined;
  for (const element of shown) {
    if (before.has(element)) continue;
    if (cause && before.size) revealers.set(element, cause);
    else revealers.delete(element);
  }
}

function noteChange(): void {
  if (pending) return;
  const now = performance.now();
  const isByHover = entered && now - entered.at < LONGEST_DELAY_MS && now - busyAt > AFTER_INPUT_MS;
  pending = { cause: isByHover && entered && entered.at > busyAt ? entered.element : undefined };
  setTimeout(() => pending && sample(pending.cause), SAMPLE_DELAY_MS);
}

export function noteInput(): void {
  busyAt = performance.now();
  noteChange();
}

/** Style sheets have answered the pointer by now, and scripts have not. */
export function noteEntry(element: Element): void {
  sample(pending ? pending.cause : element);
  entered = isLarge(element) ? undefined : { element, at: performance.now() };
}

const changes = new MutationObserver(noteChange);
const replies = new PerformanceObserver(noteInput);

export function watchReveals(): void {
  changes.observe(document, { subtree: true, childList: true, attributes: true });
  replies.observe({ type: "resource" });
  addEventListener("transitionend", noteChange, true);
  noteInput();
}

/** The hovers that brought an element into view, in their order. The pointer has then moved on from them all. */
export function takeHoversFor(target: Element): Element[] {
  const hovers: Element[] = [];
  for (let needy = target; hovers.length < MOST_HOVERS; ) {
    const cause = revealers.get(needy);
    if (!cause) break;
    // The pointer may have come straight onto what its arrival revealed.
    const host = [...selfAndAncestors(cause)].find((it) => revealers.get(it) !== cause);
    if (!host?.checkVisibility() || holds(needy, host) || host.matches("html, body")) break;
    needy = pointedAt(host);
    hovers.unshift(needy);
  }
  revealers = new WeakMap();
  return hovers;
}
