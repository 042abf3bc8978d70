// Waits for the page's frames and tasks, and tells whether it has work of its own in hand.
//
// Frame and timer ids count up across all worlds of a document. So a gap between two ids of ours
// shows that the page asked for one, with no need to patch anything that it can see.
import type { Timers } from "./generated.js";
import { ASK, START, STOP, TELL } from "./world-events.js";

declare const scheduler: { postTask(task: () => void, options: { delay: number }): Promise<void> };

/** Frames never come in a cross-origin frame that is off screen. */
const FRAME_PATIENCE_MS = 250;

let lastFrameId = 0;
let lastTimerId = 0;
let pageWantsFrame = false;
let pageHasTimers = true;
let framesWaited = 0;
let isScriptless: boolean | undefined;

export function requestFrame(callback: () => void): number {
  const id = requestAnimationFrame(callback);
  pageWantsFrame ||= id !== lastFrameId + 1;
  lastFrameId = id;
  return id;
}

export function setTimer(callback: () => void, delay: number): number {
  // A sandbox without scripts runs this world's listeners and tasks, but not its timers.
  isScriptless ??= matchMedia("(scripting: none)").matches;
  if (isScriptless) void scheduler.postTask(callback, { delay });
  const id = setTimeout(callback, delay);
  pageHasTimers ||= id !== lastTimerId + 1;
  lastTimerId = id;
  return id;
}

function message(): Promise<unknown> {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(0);
  return new Promise((done) => {
    port1.onmessage = done;
  }).finally(() => port1.close());
}

/** Lets queued tasks run, and those they queue in turn, as when a router hands over to a renderer. */
export async function tasks(): Promise<void> {
  await message();
  await new Promise<void>((done) => setTimer(done, 0));
  await message();
}

/** Waits for a frame, then for the tasks that Chrome holds back until then after an input. */
export async function frame(duringFrame?: () => void): Promise<void> {
  await new Promise<void>((done) => {
    const timer = setTimer(done, FRAME_PATIENCE_MS);
    requestFrame(() => {
      clearTimeout(timer);
      duringFrame?.();
      done();
    });
    // Whatever the page asked for before this point runs in the same frame.
    pageWantsFrame = false;
  });
  await tasks();
  framesWaited++;
}

export function frameCount(): number {
  return framesWaited;
}

export function wantsFrame(): boolean {
  cancelAnimationFrame(requestFrame(() => {}));
  return pageWantsFrame;
}

/** Whether a script of the page might be about to move something. */
export function isScriptBusy(): boolean {
  clearTimeout(setTimer(() => {}, 0));
  return pageHasTimers || wantsFrame();
}

/** Starts watching the trees that hold `element`. The result stops, and tells whether they changed. */
export function watchChanges(element: Element): () => boolean {
  let changed = false;
  const observer = new MutationObserver(() => {
    changed = true;
  });
  for (let node: Node | undefined = element; node; node = (node.getRootNode() as ShadowRoot).host) {
    observer.observe(node.getRootNode(), { subtree: true, childList: true, attributes: true, characterData: true });
  }
  return () => {
    changed ||= observer.takeRecords().length > 0;
    observer.disconnect();
    return changed;
  };
}

/** Waits from one frame to the next. If nothing changes, no timer set earlier is driving an animation. */
export async function wholeFrame(element: Element): Promise<void> {
  const stopWatching = watchChanges(element);
  pageHasTimers = false;
  await frame();
  pageHasTimers = stopWatching() || pageHasTimers;
}

/** For input that is made of events of our own, which the page cannot tell from its own. */
export function beginInput(): void {
  dispatchEvent(new Event(START));
}

/** Timers that the page sets from here on are not the doing of the last input. */
export function endInput(): void {
  dispatchEvent(new Event(STOP));
}

/** What `page-timers.ts` knows, if it is there. */
export function inputTimers(): Timers {
  let timers: Timers = { longest_fired: 0, pending: [] };
  const hear = (event: Event): void => {
    timers = JSON.parse((event as CustomEvent<string>).detail);
  };
  addEventListener(TELL, hear);
  dispatchEvent(new Event(ASK));
  removeEventListener(TELL, hear);
  return timers;
}
