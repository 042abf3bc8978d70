// Runs in the page's own world, and notes which elements listen for the pointer. Only a model's window loads it.
import { LISTENS, WHO_LISTENS } from "./world-events.js";

const POINTER_EVENTS = ["click", "dblclick", "mousedown", "pointerdown"];
const listening = new WeakSet<object>();
const told = new WeakSet<Element>();

EventTarget.prototype.addEventListener = new Proxy(EventTarget.prototype.addEventListener, {
  apply(native, target, given) {
    if (target instanceof Element && POINTER_EVENTS.includes(given[0])) listening.add(target);
    return Reflect.apply(native, target, given);
  },
});

function tellWithin(root: Document | ShadowRoot): void {
  for (const element of root.querySelectorAll<HTMLElement>("*")) {
    if (element.shadowRoot) tellWithin(element.shadowRoot);
    if (told.has(element) || !(listening.has(element) || element.onclick || element.onmousedown)) continue;
    told.add(element);
    element.dispatchEvent(new Event(LISTENS, { composed: true }));
  }
}

addEventListener(WHO_LISTENS, () => tellWithin(document));
