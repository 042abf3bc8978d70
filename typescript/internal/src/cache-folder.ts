// Where compiled sources are kept. They may hold secrets, and what is found there is executed.
import { accessSync, constants, lstatSync, mkdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Windows has none, and gives each user a temporary folder. */
const uid = process.geteuid?.();

/** Makes the folder if need be. One that someone else made, or may enter, is refused. */
function claim(folder: string): boolean {
  try {
    mkdirSync(folder, { mode: 0o700 });
  } catch {
    // Whatever is there is judged below.
  }
  try {
    accessSync(folder, constants.W_OK);
    const found = lstatSync(folder);
    return found.isDirectory() && (uid === undefined || (found.uid === uid && !(found.mode & 0o077)));
  } catch {
    return false;
  }
}

/** A folder of this user's alone: in the project's `node_modules`, else in the temporary folder, else none. */
export function cacheFolder(root: string): string | undefined {
  const name = `runner-kit-${uid ?? "cache"}`;
  return [join(root, "node_modules", `.${name}`), join(tmpdir(), name)].find(claim);
}
