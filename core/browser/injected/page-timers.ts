// Runs in the page's own world, and follows the short timers that input starts, as a debounced editor does.
// Only a recording, and a replay of one that had such timers, loads it.
import { ASK, START, STOP, TELL } from "./world-events.js";

const LONGEST_MS = 1000;
/** A debounce sets its timer again once or twice. A timer that goes on doing so is a poll. */
const LONGEST_CHAIN = 3;

const pending = new Map<number, { delay: number; due: number }>();
const now = performance.now.bind(performance);
let isAfterInput = false;
let hasHadInput = false;
let chain = 0;
let longestFired = 0;

type SetTimer = (callback: unknown, delay?: number, ...rest: unknown[]) => number;

/** The engine finds this name in the stack of a request, which is then no step's doing, however late it comes. */
const markedAsLoad = (callback: () => void): unknown =>
  ({
    runnerKitLoadTimer(...passed: unknown[]): void {
      Reflect.apply(callback, this, passed);
    },
  }).runnerKitLoadTimer;

function noteInput(): void {
  isAfterInput = true;
  hasHadInput = true;
}

function setTimer(native: SetTimer, self: unknown, given: Parameters<SetTimer>): number {
  const [callback, delay, ...rest] = given;
  if (!hasHadInput && typeof callback === "function")
    return Reflect.apply(native, self, [markedAsLoad(callback as () => void), delay, ...rest]);
  const isFollowed = chain ? chain < LONGEST_CHAIN : isAfterInput;
  if (!isFollowed || typeof callback !== "function" || !delay || !(delay > 1 && delay <= LONGEST_MS))
    return Reflect.apply(native, self, given);
  const link = chain + 1;
  function fire(this: unknown, ...passed: unknown[]): void {
    pending.delete(id);
    longestFired = Math.max(longestFired, Number(delay));
    chain = link;
    try {
      Reflect.apply(callback as () => void, this, passed);
    } finally {
      chain = 0;
    }
  }
  const id: number = Reflect.apply(native, self, [fire, delay, ...rest]);
  pending.set(id, { delay: Number(delay), due: now() + Number(delay) });
  return id;
}

function clearTimer(native: (id: number) => void, self: unknown, given: [number]): void {
  pending.delete(given[0]);
  Reflect.apply(native, self, given);
}

// A proxy still reads as native code to a page that checks.
window.setTimeout = new Proxy(setTimeout, { apply: setTimer as never });
window.clearTimeout = new Proxy(clearTimeout, { apply: clearTimer as never });

// A page also clicks and changes its own controls as it starts.
for (const type of ["keydown", "beforeinput", "input", "change", "pointerdown", "click"])
  addEventListener(type, (event) => event.isTrusted && noteInput(), true);
for (const type of ["pointermove", "wheel"])
  addEventListener(type, (event) => (hasHadInput ||= event.isTrusted), { capture: true, passive: true });
addEventListener(START, noteInput);
addEventListener(STOP, () => (isAfterInput = false));
addEventListener(ASK, () => {
  const timers = [...pending.values()].map(
    ({ delay, due }) => `[${Math.ceil(delay)},${Math.ceil(Math.max(0, due - now()))}]`,
  );
  const detail = `{"longest_fired":${Math.ceil(longestFired)},"pending":[${timers.join()}]}`;
  longestFired = 0;
  dispatchEvent(new CustomEvent(TELL, { detail }));
});
