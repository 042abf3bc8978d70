// Misspelt keys in objects that never cross to the engine whole.
import native from "@runner-kit/native";
import { call } from "./engine.js";

/** Gives a function that refuses a key that is nearly one of `T`'s. The compiler holds `keys` to that type. */
export function keyChecker<T>(place: string, keys: Record<keyof T, true>): (given: unknown) => void {
  const known = Object.keys(keys);
  return (given) => {
    if (typeof given !== "object" || given === null) return;
    const own = Object.keys(given);
    if (own.some((key) => !Object.hasOwn(keys, key))) call(() => native.checkKeys(place, own, known));
  };
}
