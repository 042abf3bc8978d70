// The token, which lasts until the tab closes.
import { store } from "./store";

/** A header cannot carry these, or a person cannot see them. */
const UNUSABLE = /[^ -~¡-¬®-ÿ]/u;

interface Session {
  token?: string;
  needsToken?: boolean;
  problem?: string;
}

export const session = store<Session>({});

export function signOut(problem?: string): void {
  sessionStorage.removeItem("token");
  session.set({ needsToken: true, problem });
}

export function signIn(typed: string): void {
  const token = typed.trim();
  const unusable = UNUSABLE.exec(token);
  if (unusable) {
    const code = unusable[0].codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
    signOut(
      `Character ${unusable.index + 1} of that token, U+${code}, is invisible or not Latin. Copy the token again.`,
    );
    return;
  }
  sessionStorage.setItem("token", token);
  session.set({ token });
}

/** A sign-in address has the token in its fragment, which reaches no server's log. */
export function findToken(): void {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (given) history.replaceState(history.state, "", location.pathname + location.search);
  const token = given || sessionStorage.getItem("token");
  if (token) signIn(token);
}
