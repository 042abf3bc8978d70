// Learns what is typed into password fields, so that the engine can mask it.
import type { BrowserContext } from "playwright-core";

const BINDING = "__runnersNotePassword";
/** A page can make input events of its own. */
const MOST_PASSWORDS = 256;
const LONGEST_PASSWORD = 1024;

/** A key that lengthens a password also names the shorter text, which was only a step on the way. */
const LISTENER = `addEventListener("input", (event) => {
  const { type, value } = event.composedPath()[0];
  if (type !== "password" || !value || event.inputType?.startsWith("delete")) return;
  globalThis.${BINDING}(value, event.data?.length === 1 ? value.slice(0, -1) : undefined).catch(() => {});
}, true)`;

export async function notePasswords(context: BrowserContext, passwords: string[]): Promise<void> {
  /** The latest entry, if a key made it. One that was filled whole is never dropped. */
  let keyed: string | undefined;
  function note(password: unknown, outgrown: unknown): void {
    if (typeof password !== "string" || password.length > LONGEST_PASSWORD) return;
    if (keyed !== undefined && keyed === outgrown && keyed === passwords.at(-1)) passwords.pop();
    const isNew = passwords.length < MOST_PASSWORDS && !passwords.includes(password);
    if (isNew) passwords.push(password);
    keyed = isNew && typeof outgrown === "string" ? password : undefined;
  }
  await Promise.all([context.exposeFunction(BINDING, note), context.addInitScript(LISTENER)]);
}
