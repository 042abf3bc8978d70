// The page's world and ours share no objects, but an event reaches both at once.
export const ASK = "runner-kit:timers?";
export const TELL = "runner-kit:timers";
export const START = "runner-kit:timers!";
export const STOP = "runner-kit:timers.";
export const WHO_LISTENS = "runner-kit:listeners?";
export const LISTENS = "runner-kit:listener";
export const SOCKET = "runner-kit:socket";
