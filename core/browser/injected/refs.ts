// Short names for elements, which last as long as the element does.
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

/** Only DevTools can see the page's listeners. */
export function noteListener(element: Element): void {
  listening.add(element);
}

export function hasListener(element: Element): boolean {
  return listening.has(element);
}
