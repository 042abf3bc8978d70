// The page's world and ours share no objects, but an event reaches both at once.
export const ASK = "runner-kit:timers?";
export const TELL = "runner-kit:timers";
export const STOP = "runner-kit:timers.";
