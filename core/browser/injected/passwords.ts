// Which fields hold a password. A "show password" switch makes a plain field of one.
import type { Root } from "./dom.js";

const PASSWORDS = "input[type=password], input[autocomplete$=-password]";
const seen = new WeakSet<Element>();

/** To be called before any input that may work such a switch. */
export function notePasswords(tree: Root): void {
  for (const field of tree.querySelectorAll(PASSWORDS)) seen.add(field);
}

export function holdsPassword(field: Element): boolean {
  return seen.has(field) || field.matches(PASSWORDS);
}
