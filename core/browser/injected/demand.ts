// Where the engine gives the page its frames: asks for one early, and keeps idle time coming.
//
// Chrome then has idle time only after a frame that the page wanted and that was painted. Without it, idle callbacks
// would never run, and `toBlob` would take seconds.
import { frame, requestFrame, setTimer } from "./activity.js";

/** A DevTools binding, which is there only on the fast path. */
declare const demandFrame: ((how: "now" | "painted") => void) | undefined;

const IDLE_INTERVAL_MS = 100;

let lastIdleId = 0;

function paintNextFrame(then: () => void): void {
  requestFrame(then);
  demandFrame?.("painted");
}

/** Resolves once the idle callbacks that the page has asked for have had a turn. Nothing if there are none. */
function idleTurn(): Promise<void> | undefined {
  // These ids count up across worlds too.
  const id = requestIdleCallback(() => {});
  cancelIdleCallback(id);
  const hasAsked = id !== lastIdleId + 1;
  lastIdleId = id;
  if (!hasAsked) return undefined;
  return new Promise((done) => {
    let isOver = false;
    const end = (): void => {
      isOver = true;
      done();
    };
    const paint = (): void => void (isOver || paintNextFrame(paint));
    lastIdleId = requestIdleCallback(end, { timeout: IDLE_INTERVAL_MS });
    if (typeof demandFrame === "function") paint();
  });
}

let turn: Promise<void> | undefined;

async function keepIdleTimeComing(): Promise<void> {
  for (;;) {
    await new Promise<void>((done) => setTimer(done, IDLE_INTERVAL_MS));
    paintNextFrame(() => {});
    for (turn = idleTurn(); turn; turn = idleTurn()) await turn;
  }
}

export function startIdleTime(): void {
  const start = (): void => void (typeof demandFrame === "function" && keepIdleTimeComing());
  if (window === top) addEventListener("DOMContentLoaded", start, { once: true });
}

/** As `frame`, where the time between two frames does not matter. */
export async function promptFrame(duringFrame?: () => void): Promise<void> {
  const waited = frame(duringFrame);
  // A page may wire up its controls in an idle callback, for which a demanded frame or a busy machine leaves no time.
  const idle = idleTurn() ?? turn;
  if (!idle && typeof demandFrame === "function") demandFrame("now");
  await Promise.all([waited, idle]);
}
