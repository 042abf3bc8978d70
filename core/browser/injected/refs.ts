// Short names for elements, which last as long as the element does.
import { LISTENS, WHO_LISTENS } from "./world-events.js";

const refs = new WeakMap<Element, number>();
const elements = new Map<number, WeakRef<Element>>();
const listening = new WeakSet<Element>();
let nextRef = 1;

/** The engine keeps the count, so that a ref of an earlier page names nothing on this one. */
export function countFrom(first: number): void {
  nextRef = Math.max(nextRef, first);
}

export function unusedRef(): number {
  return nextRef;
}

export function refOf(element: Element): number {
  const ref = refs.get(element) ?? nextRef++;
  if (!refs.has(element)) elements.set(ref, new WeakRef(element));
  refs.set(element, ref);
  return ref;
}

export function elementOf(ref: number): Element | undefined {
  const element = elements.get(ref)?.deref();
  return element?.isConnected ? element : undefined;
}

/** Asks `page-listeners.ts`, if it is there. */
export function learnListeners(): void {
  const hear = (event: Event): unknown => listening.add(event.composedPath()[0] as Element);
  addEventListener(LISTENS, hear, true);
  dispatchEvent(new Event(WHO_LISTENS));
  removeEventListener(LISTENS, hear, true);
}

export function hasListener(element: Element): boolean {
  return listening.has(element);
}
